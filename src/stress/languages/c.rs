//! Builds C and C++ sources. The optimised build and the sanitizer build are compiled in parallel.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;

use super::attempts::try_each_standard;
use super::header_cache::HeaderCache;
use super::{Builder, StackFlag, create_command, precompiled_header, run_in_parallel};
use crate::render::printable;
use crate::stress::error::BuildError;
use crate::stress::report::Build;
use crate::stress::solver::{Builds, Executable, StackTraceMode, Toolchain};

type Flags = &'static [&'static str];

const OPTIMISED_FLAGS: Flags = &["-O2"];

/// The flags of the sanitizer build. They must reject only behaviour that neither the language nor
/// a judge's compiler defines.
const SANITIZER_FLAGS: Flags = &[
    "-O1",
    "-g1",
    "-fno-omit-frame-pointer",
    "-fsanitize=address,undefined",
    // gcc defines `1LL << 63` and zero-length arrays.
    "-fno-sanitize=shift-base,vla-bound",
    "-D_GLIBCXX_ASSERTIONS",
    "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE",
    // Without this, older sanitizers fail intermittently on kernels with high ASLR entropy.
    #[cfg(target_os = "linux")]
    "-no-pie",
];

/// Gives uninitialised variables a deterministic, nonzero value. Requires gcc 12 or clang 8.
const AUTO_INIT_FLAGS: Flags = &["-ftrivial-auto-var-init=pattern"];

/// Modern C plus the C89 constructs, such as `main()` without a return type or a `qsort` comparator
/// with typed parameters. `-fpermissive` is for gcc, and the other flags are for clang.
const PERMISSIVE_C_FLAGS: Flags = &[
    "-std=gnu17",
    "-fpermissive",
    "-Wno-error=implicit-int",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=incompatible-pointer-types",
    // gcc ignores an unknown `-Wno-` flag, but rejects an unknown `-Wno-error=` flag.
    "-Wno-incompatible-function-pointer-types",
];

pub(super) struct Compiler<'a> {
    builder: &'a Builder<'a>,
    command_line: &'a [OsString],
    user_flags: &'a [OsString],
    standards: &'static [Flags],
    /// The language-specific flags of the sanitizer build.
    sanitizer_flags: Flags,
    libraries: Flags,
    /// The language name for `-x`, which is also a valid file extension.
    language: &'static str,
    /// The cache, if the source can use a precompiled header.
    header_cache: Option<HeaderCache>,
}

impl<'a> Compiler<'a> {
    pub(super) fn for_c(builder: &'a Builder, toolchain: &'a Toolchain) -> Self {
        Self {
            builder,
            command_line: &toolchain.cc,
            user_flags: &toolchain.cflags,
            standards: &[&["-std=gnu17"], &["-std=gnu2x"], PERMISSIVE_C_FLAGS, &["-std=gnu89"]],
            sanitizer_flags: &[],
            libraries: &["-lm"],
            language: "c",
            header_cache: None,
        }
    }

    pub(super) fn for_cpp(builder: &'a Builder, toolchain: &'a Toolchain) -> Self {
        Self {
            builder,
            command_line: &toolchain.cxx,
            user_flags: &toolchain.cxxflags,
            standards: &[
                &["-std=gnu++17"],
                &["-std=gnu++20"],
                &["-std=gnu++2b"],
                &["-std=gnu++11"],
                &["-std=gnu++98"],
            ],
            // The sanitizer's sized `operator delete` would bypass the solver's `operator delete`.
            sanitizer_flags: &["-fno-sized-deallocation"],
            libraries: &["-pthread"],
            language: "c++",
            header_cache: precompiled_header::open_cache(builder, toolchain),
        }
    }

    pub(super) fn build_solver(&self) -> Result<Builds<Executable>, BuildError> {
        // The user's flags come last, so their `-std` overrides the `-std` of every attempt.
        let user_flags = self.user_flags.iter().filter_map(|flag| flag.to_str());
        let standards = self.standards.iter().map(|&standard| {
            let flags = standard.iter().copied().chain(user_flags.clone());
            let name = flags.rev().find_map(|flag| flag.strip_prefix("-std="));
            (printable(name.unwrap_or_default().as_bytes()), standard)
        });
        try_each_standard(self.builder.config, standards, |standard| {
            self.build_with_standard(standard)
        })
    }

    fn build_with_standard(&self, standard: Flags) -> Result<Builds<Executable>, BuildError> {
        // Every build tries the first standard. Any other gets headers once it has been needed.
        let is_first = standard == self.standards[0];
        let headers = self.get_or_create_headers(standard, is_first);
        let builds = self.compile_builds(standard, &headers)?;
        if !is_first && headers[0].is_none() {
            self.get_or_create_headers(standard, true);
        }
        Ok(builds)
    }

    /// Returns the directories with the precompiled headers for the optimised build and the
    /// sanitizer build. After any error, a build just has none.
    fn get_or_create_headers(&self, standard: Flags, may_create: bool) -> [Option<PathBuf>; 2] {
        let Some(cache) = &self.header_cache else { return [None, None] };
        let get_or_create_header = |flags: &[Flags], name| {
            let create_compiler = || {
                let mut compiler = self.create_compiler(flags);
                compiler.args(self.libraries).args(self.user_flags);
                compiler
            };
            let directory = self.builder.temp_directory.join(name).join(standard.concat());
            precompiled_header::get_or_create_header(
                self.builder,
                cache,
                create_compiler,
                &directory,
                may_create,
            )
            .is_ok_and(|has_header| has_header)
            .then_some(directory)
        };
        let sanitizer_flags = [standard, SANITIZER_FLAGS, self.sanitizer_flags, AUTO_INIT_FLAGS];
        self.builder.run_untimed(|| {
            run_in_parallel(
                || get_or_create_header(&[standard, OPTIMISED_FLAGS], "optimised"),
                || {
                    self.builder
                        .program
                        .sanitizer
                        .then(|| get_or_create_header(&sanitizer_flags, "sanitizer"))?
                },
            )
            .into()
        })
    }

    fn compile_builds(
        &self,
        standard: Flags,
        [optimised_header, sanitizer_header]: &[Option<PathBuf>; 2],
    ) -> Result<Builds<Executable>, BuildError> {
        let source = &self.builder.source;
        let compile_optimised = || {
            let flags = [standard, OPTIMISED_FLAGS];
            self.compile_source(source, &flags, optimised_header.as_deref(), "optimised")
        };
        if !self.builder.program.sanitizer {
            return compile_optimised().map(Builds::from_optimised);
        }
        let compile_sanitizer = |init_flags| {
            let flags = [standard, SANITIZER_FLAGS, self.sanitizer_flags, init_flags];
            self.compile_source(source, &flags, sanitizer_header.as_deref(), "sanitizer")
        };
        // The optimised build finishes first, so the probe after it adds no wall time.
        let compile_optimised_and_probe =
            || -> Result<_, BuildError> { Ok((compile_optimised()?, self.probe_sanitizers())) };
        let (optimised_result, auto_init_build) =
            run_in_parallel(compile_optimised_and_probe, || compile_sanitizer(AUTO_INIT_FLAGS));
        let (optimised, probe) = optimised_result?;

        let sanitizer =
            match probe.and_then(|()| auto_init_build.or_else(|_| compile_sanitizer(&[]))) {
                Ok(sanitizer) => Ok(Executable { build: Build::Checked, ..sanitizer }),
                // Otherwise the machine's load would decide whether a solver passes.
                Err(BuildError::TimedOut(timeout)) => {
                    return Err(BuildError::SanitizerTimedOut(timeout));
                }
                Err(error) => Err(error.reason()),
            };
        let diagnostic = sanitizer.clone().ok();
        let sanitizer = sanitizer.map(|sanitizer| Executable {
            stack_trace_mode: StackTraceMode::Unsymbolized,
            ..sanitizer
        });
        Ok(Builds { optimised, sanitizer: Some(sanitizer), diagnostic, standard: None })
    }

    fn create_compiler(&self, flags: &[Flags]) -> Command {
        let mut compiler = create_command(self.command_line);
        compiler.arg("-DONLINE_JUDGE").args(flags.concat());
        compiler
    }

    /// Compiles `source` to the subdirectory `name`, with any precompiled header in
    /// `header_directory`.
    fn compile_source(
        &self,
        source: &Path,
        flags: &[Flags],
        header_directory: Option<&Path>,
        name: &str,
    ) -> Result<Executable, BuildError> {
        let mut compiler = self.create_compiler(flags);
        if let Some(directory) = header_directory {
            compiler.arg("-I").arg(directory);
        }
        compiler.args(self.builder.get_stack_flag(self.command_line).map(|flag| match flag {
            StackFlag::Gnu(flag) => flag,
            StackFlag::Msvc(flag) => format!("-Wl,{flag}"),
        }));
        // Compilers recognise few upper-case extensions. Pass `-x` only when needed, because it
        // also applies to any file among the user's flags.
        if source.extension().is_some_and(|extension| extension != extension.to_ascii_lowercase()) {
            compiler.args(["-x", self.language]);
        }
        compiler.arg(source).args(self.libraries).args(self.user_flags);
        match self.builder.compile_executable(compiler, name, &[]) {
            // gcc can fail to load an intact header, for example if its address is in use.
            Err(BuildError::Refused { message, .. })
                if header_directory.is_some() && message.contains_str("PCH") =>
            {
                self.compile_source(source, flags, None, name)
            }
            result => result,
        }
    }

    /// Builds and runs an empty program with sanitizers.
    ///
    /// Sanitizers cannot start under an address space limit, in an emulator, or on some kernels.
    /// That must not be reported as a crash of the solver.
    fn probe_sanitizers(&self) -> Result<(), BuildError> {
        let source = self.builder.temp_directory.join("empty").with_extension(self.language);
        fs::write(&source, "int main(void) { return 0; }\n")?;
        let empty = self.compile_source(&source, &[SANITIZER_FLAGS], None, "probe")?;
        self.builder
            .run_tool(
                Executable { stack_trace_mode: StackTraceMode::Unsymbolized, ..empty }.to_command(),
            )
            .map(drop)
    }
}
