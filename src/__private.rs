//! Items that the `onemove` binary shares with the library. They are not part of the public API.

pub use crate::check::exact::is_exact_output;
pub use crate::check::scan::judge_output;
pub use crate::check::spool::Spool;
pub use crate::error::format_error_chain;
pub use crate::folder::outputs::OutputFinder;
pub use crate::folder::paths::{get_relative_stem, list_visible_entries, split_file_name};
pub use crate::io::MIN_MAPPED_LEN;
pub use crate::pipeline::read_case_count;
pub use crate::render::escape::escape_path;
pub use crate::render::plural::pluralize;
pub use crate::stress::languages::read_source_text;
pub use crate::stress::report::text::{Destination, get_shrinking_advice};
pub use crate::sys::lock_mutex;
