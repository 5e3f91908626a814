//! What the `assert` functions print if a solver fails, panics, hangs or aborts. Each test runs its
//! assertion in a child test process.

#[expect(dead_code, reason = "shared with the CLI tests")]
#[path = "../cli/assertions.rs"]
mod assertions;
mod child;
#[path = "../cli/emulator.rs"]
mod emulator;
mod helpers;

#[cfg(unix)]
mod aborts;
mod hangs;
mod panics;
mod seeds;
