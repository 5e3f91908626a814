//! Related output files are replaced all or none, whichever `rename` call fails.

use crate::assertions::assert_contains;
use crate::is_emulated;
use crate::sandbox::Sandbox;

// `cc` builds the preloaded library for the host, so an emulated binary cannot load it.
crate::register_tests![
    failed_rename_restores_old_files if !is_emulated(),
    failed_rollback_keeps_backups_of_old_files if !is_emulated(),
    signal_during_commit_leaves_only_new_files if !is_emulated(),
];

/// A script that creates the old files in `d`, a command that replaces them, and the number of
/// `rename` calls that the command makes.
const SCENARIOS: [(&str, &str, usize); 3] = [
    (
        "onemove gen --seed 1 -o d/t.in --answers d/t.ans",
        "onemove gen --seed 2 -o d/t.in --answers d/t.ans",
        3,
    ),
    ("true", "onemove gen --seed 2 -o d/t.in --answers d/t.ans", 2),
    (
        "onemove extract example.in --per-file 1 --out-dir d",
        "onemove extract example.in --per-file 2 --out-dir d --force -q",
        5,
    ),
];

/// One of `SCENARIOS`, in a sandbox that contains the compiled `failing_rename.c`.
struct Fixture {
    sandbox: Sandbox,
    setup_script: &'static str,
    command: &'static str,
    rename_count: usize,
}

impl Fixture {
    fn new((setup_script, command, rename_count): (&'static str, &'static str, usize)) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write_file("shim.c", include_str!("failing_rename.c"));
        sandbox.expect_success("cc -shared -fPIC shim.c -o shim.so");
        Self { sandbox, setup_script, command, rename_count }
    }

    /// Returns the checksums of the files below `d`, followed by its listing.
    fn take_snapshot(&self) -> String {
        self.sandbox.expect_success("find d -type f -exec cksum {} + | sort; ls -A d")
    }

    /// Recreates the old files in `d`, and returns their snapshot.
    fn reset_directory(&self) -> String {
        self.sandbox.expect_success(&format!("rm -rf d; mkdir d; {}", self.setup_script));
        self.take_snapshot()
    }

    /// Runs the command with the library preloaded and `variables` set. Returns the exit code.
    fn run_command(&self, variables: &str) -> Option<i32> {
        self.sandbox
            .run_shell(&format!("LD_PRELOAD=./shim.so {variables} {}", self.command))
            .exit_code
    }
}

fn failed_rename_restores_old_files() {
    for fixture in SCENARIOS.map(Fixture::new) {
        for call in 1..=fixture.rename_count {
            let old_snapshot = fixture.reset_directory();
            let context = format!("{}, call {call}", fixture.command);
            let exit_code = fixture.run_command(&format!("FAIL_FROM={call} FAIL_TO={call}"));
            assert_eq!(exit_code, Some(2), "{context}");
            assert_eq!(fixture.take_snapshot(), old_snapshot, "{context}");
        }
    }
}

fn failed_rollback_keeps_backups_of_old_files() {
    for fixture in SCENARIOS.map(Fixture::new) {
        let old_snapshot = fixture.reset_directory();
        let variables = format!("FAIL_FROM={} FAIL_TO=99", fixture.rename_count);
        assert_eq!(fixture.run_command(&variables), Some(2), "{}", fixture.command);
        let snapshot = fixture.take_snapshot();
        for (checksum, _) in old_snapshot.lines().filter_map(|line| line.split_once(' ')) {
            assert_contains(&snapshot, checksum);
        }
    }
}

fn signal_during_commit_leaves_only_new_files() {
    for fixture in SCENARIOS.map(Fixture::new) {
        // Any call after the expected ones would fail, so this run also verifies `rename_count`.
        let old_snapshot = fixture.reset_directory();
        let variables = format!("FAIL_FROM={} FAIL_TO=99", fixture.rename_count + 1);
        assert_eq!(fixture.run_command(&variables), Some(0), "{}", fixture.command);
        let new_snapshot = fixture.take_snapshot();
        assert_ne!(new_snapshot, old_snapshot, "{}", fixture.command);

        for call in 1..=fixture.rename_count {
            fixture.reset_directory();
            fixture.run_command(&format!("SIGNAL_AT={call}"));
            assert_eq!(fixture.take_snapshot(), new_snapshot, "{}, call {call}", fixture.command);
        }
    }
}
