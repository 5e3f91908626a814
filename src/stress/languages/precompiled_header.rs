//! Precompiles `bits/stdc++.h` for gcc, which otherwise spends most of a build on it.
//!
//! gcc looks for `bits/stdc++.h.gch` in each `-I` directory. It ignores one that does not fit the
//! flags or the preceding macros, but does not notice a changed header. So the cache key covers the
//! compiler's version and options, and the text of every included header.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;

use super::header_cache::HeaderCache;
use super::{Builder, read_source_text};
use crate::stress::error::BuildError;
use crate::stress::solver::{Toolchain, create_link};

const HEADER: &str = "bits/stdc++.h";

/// The header next to the precompiled one. gcc opens it if a source includes the header twice.
const FORWARDING_HEADER: &str = "#pragma GCC system_header\n#include_next <bits/stdc++.h>\n";

/// Returns the cache of `toolchain`, if the source of `builder` can use a precompiled header.
pub(super) fn open_cache(builder: &Builder, toolchain: &Toolchain) -> Option<HeaderCache> {
    let text = read_source_text(&builder.source).ok()?.replace([' ', '\t'], "");
    // gcc uses no precompiled header after a pragma such as `optimize`.
    let mut lines = text.lines().take_while(|line| !line.starts_with("#pragmaGCC"));
    let includes_header = lines.any(|line| line.starts_with("#include") && line.contains(HEADER));
    // A file that the flags include would become a part of the precompiled header.
    let has_forced_include = toolchain.cxx.iter().chain(&toolchain.cxxflags).any(|flag| {
        let flag = flag.as_encoded_bytes();
        flag.starts_with(b"@") || flag.contains_str("-include") || flag.contains_str("-imacros")
    });
    if !includes_header || has_forced_include {
        return None;
    }
    HeaderCache::open(toolchain.cache_directory.as_ref()?).ok()
}

/// Fills `directory` so that, with `-I`, it gives the precompiled header to the compiler that
/// `create_compiler` returns. A header that is not in `cache` is created only if `may_create`.
/// Returns whether `directory` has the header.
pub(super) fn get_or_create_header(
    builder: &Builder,
    cache: &HeaderCache,
    create_compiler: impl Fn() -> Command,
    directory: &Path,
    may_create: bool,
) -> Result<bool, BuildError> {
    fs::create_dir_all(directory.join("bits"))?;
    let [input, output] = ["input.h", "output.ii"].map(|name| directory.join(name));
    fs::write(&input, format!("#include <{HEADER}>\n"))?;
    let run_compiler = |flags: &[&str], output: &Path| {
        let mut compiler = create_compiler();
        compiler.args(flags).args(["-x", "c++-header"]).arg(&input).arg("-o").arg(output);
        builder.run_tool(compiler)
    };

    let flags = ["-v", "-E", "-fdirectives-only", "-fno-working-directory"];
    let log = run_compiler(&flags, &output)?.stderr;
    if !log.contains_str("\ngcc version ") {
        return Ok(false);
    }
    // The name of the temporary directory is random, so it must not be a part of the key.
    let temp_name = builder.temp_directory.file_name().unwrap_or_default().as_encoded_bytes();
    let mut hasher = DefaultHasher::new();
    for text in [log, fs::read(&output)?] {
        text.replace(temp_name, "").hash(&mut hasher);
    }
    let key = hasher.finish();
    let entry = match cache.find_entry(key) {
        Some(entry) => entry,
        None if may_create => {
            cache.create_entry(key, |path| run_compiler(&["-c"], path).map(drop))?
        }
        None => return Ok(false),
    };
    fs::write(directory.join(HEADER), FORWARDING_HEADER)?;
    create_link(&entry, &directory.join(HEADER).with_added_extension("gch"))?;
    Ok(true)
}
