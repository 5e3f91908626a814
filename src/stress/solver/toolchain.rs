//! The supported source languages, and the tools that build them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// A source language that a stress test can build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `.c`
    C,
    /// `.cpp`, `.cc`, `.cxx`, `.c++` or `.C`
    Cpp,
    /// `.rs`
    Rust,
    /// `.java`
    Java,
    /// `.py`
    Python,
    /// `.js`, `.mjs` or `.cjs`
    JavaScript,
    /// `.ts`, `.mts` or `.cts`
    TypeScript,
    /// `.go`
    Go,
}

impl Language {
    /// Returns the language that the extension of `path` indicates.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension().and_then(OsStr::to_str)?;
        Some(match &*extension.to_ascii_lowercase() {
            "c" if extension == "c" => Self::C,
            "c" | "cpp" | "cc" | "cxx" | "c++" => Self::Cpp,
            "rs" => Self::Rust,
            "java" => Self::Java,
            "py" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "go" => Self::Go,
            _ => return None,
        })
    }
}

/// The C and C++ compilers, their flags, and the Python interpreter, each as a list of arguments.
/// The other languages use `rustc`, `javac`, `java`, `node`, `tsc` and `go` from `PATH`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Toolchain {
    /// The C compiler, by default `cc`.
    pub cc: Vec<OsString>,
    /// Extra C flags. They follow the default flags, and so override them.
    pub cflags: Vec<OsString>,
    /// The C++ compiler, by default `c++`.
    pub cxx: Vec<OsString>,
    /// Extra C++ flags. They follow the default flags, and so override them.
    pub cxxflags: Vec<OsString>,
    /// The Python interpreter. If empty (the default), the script's `#!` line is used, or
    /// `python3` if it has none.
    pub python: Vec<OsString>,
    /// The directory in which to keep up to 1 GB of precompiled `bits/stdc++.h` headers for gcc.
    /// If `None` (the default), nothing is cached.
    pub cache_directory: Option<PathBuf>,
}

impl Default for Toolchain {
    fn default() -> Self {
        // MinGW has no `cc`.
        let [cc, cxx] = if cfg!(windows) { ["gcc", "g++"] } else { ["cc", "c++"] };
        Self {
            cc: vec![cc.into()],
            cflags: vec![],
            cxx: vec![cxx.into()],
            cxxflags: vec![],
            python: vec![],
            cache_directory: None,
        }
    }
}
