//! Classifies the files and subdirectories among solvers.
//!
//! The lists name the files that are known not to be solvers. Any other file could be a solver in
//! an unsupported language, so an omission here causes an error and never a false success.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use onemove::__private::split_file_name;
use onemove::stress::Language;

use crate::platform;

/// The supported languages, for messages.
pub const LANGUAGE_NAMES: &str = "C, C++, Go, Java, JavaScript, Python, Rust or TypeScript";

/// How to test a solver in any other language, for messages.
pub const OTHER_LANGUAGE_ADVICE: &str = "pass its compiled executable, or its command after --";

const DOCUMENT_EXTENSIONS: &str = "adoc bmp doc docx drawio gif htm html jpeg jpg markdown md odp \
    ods odt org pdf png ppt pptx rst rtf svg tex txt webp xls xlsx";
const DATA_EXTENSIONS: &str = "a ans answer csv dat err exp expected in inp input json jsonl log ok \
    out output res tsv";
/// Headers, and the configuration of build tools and editors.
const PROJECT_EXTENSIONS: &str = "cbp cfg cmake filters gradle h hh hpp hxx iml inc ini lock map mk \
    mod properties pyi sln sum toml vcxproj work xml yaml yml";
const BINARY_EXTENSIONS: &str = "class exe gch ilk o obj pdb pyc";

/// The names of auxiliary files that have no extension.
const AUXILIARY_NAMES: &str = "ans authors changelog copying dockerfile gnumakefile in input \
    licence license makefile notes notice out output readme todo";

/// The subdirectories that Python creates in a virtual environment.
const VIRTUAL_ENVIRONMENT_DIRECTORIES: &str = "bin etc include lib lib64 local man scripts share";

/// Returns whether `path` names a source file that could be a solver.
pub fn is_source_file(path: &Path) -> bool {
    Language::of(path).is_some() && !is_project_source(path)
}

/// Returns whether `path` names a source file that runs from the top, without a `main` function.
pub fn is_script(path: &Path) -> bool {
    matches!(
        Language::of(path),
        Some(Language::Python | Language::JavaScript | Language::TypeScript)
    )
}

/// Returns whether a test runner, such as pytest or Jest, would load `path` because of its name.
pub fn is_unit_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if Language::of(path) == Some(Language::Python) {
        stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest"
    } else {
        stem.ends_with(".test") || stem.ends_with(".spec")
    }
}

/// Returns whether `path` names a document, test data or a project file, compressed or not.
pub fn is_auxiliary_file(path: &Path) -> bool {
    let (stem, extension) = split_file_name(path);
    if extension.is_empty() {
        // Test data is often numbered, as in `input2` or `01`. A longer number may be a student ID.
        let name = stem.to_string_lossy();
        let prefix = name.trim_end_matches(|character: char| character.is_ascii_digit());
        return is_listed(prefix.as_ref(), AUXILIARY_NAMES) || prefix.is_empty() && name.len() <= 3;
    }
    // Some editors and mail clients turn `sol.cpp` into `sol.cpp.txt`.
    if extension.eq_ignore_ascii_case("txt") && is_source_file(stem.as_ref()) {
        return false;
    }
    is_project_source(path)
        || path.ends_with("CACHEDIR.TAG")
        || [DOCUMENT_EXTENSIONS, DATA_EXTENSIONS, PROJECT_EXTENSIONS]
            .iter()
            .any(|list| is_listed(extension, list))
}

/// Returns whether the file at `path` is the output of a compiler.
pub fn is_binary_file(path: &Path) -> bool {
    match path.extension() {
        Some(extension) => is_listed(extension, BINARY_EXTENSIONS),
        None => platform::is_executable(path) && !has_shebang(path),
    }
}

pub fn has_shebang(path: &Path) -> bool {
    let mut prefix = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut prefix)).is_ok() && prefix == *b"#!"
}

/// Returns whether a package manager or a build tool has generated everything in `directory`.
pub fn is_generated_directory(directory: &Path) -> bool {
    let name = directory.file_name().unwrap_or_default();
    name == "node_modules"
        || name == "CMakeFiles"
        || is_listed(name, VIRTUAL_ENVIRONMENT_DIRECTORIES)
            && is_virtual_environment(&directory.with_file_name(""))
}

/// Returns whether `directory` is a Python virtual environment. After `python -m venv .`, it also
/// contains the author's files.
pub fn is_virtual_environment(directory: &Path) -> bool {
    directory.join("pyvenv.cfg").exists()
}

/// Returns whether `directory` is the output directory of a build tool. Only the source files
/// directly in it may be the author's.
pub fn is_build_directory(directory: &Path) -> bool {
    let contains = |name| directory.join(name).exists();
    contains("CACHEDIR.TAG") && !is_virtual_environment(directory)
        // After an in-source build, `CMakeCache.txt` is in the author's project directory.
        || contains("CMakeCache.txt") && !contains("CMakeLists.txt")
}

/// Returns whether `path` names a source file that only declares a package, a module or types.
fn is_project_source(path: &Path) -> bool {
    let is_type_declaration = Language::of(path) == Some(Language::TypeScript)
        && path.with_extension("").extension().is_some_and(|extension| extension == "d");
    is_type_declaration || path.ends_with("__init__.py") || path.ends_with("module-info.java")
}

fn is_listed(name: &OsStr, list: &str) -> bool {
    list.split(' ').any(|item| name.eq_ignore_ascii_case(item))
}
