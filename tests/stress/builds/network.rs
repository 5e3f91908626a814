//! A build uses no network, unless the user's environment asks for it.

use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::run_one_case;
use crate::helpers::*;
use crate::requirements::{has_go, has_rustup};
use crate::sandbox::{ProcessOutput, Sandbox};

crate::register_tests![
    go_downloads_module_only_on_request if has_go(),
    go_toolchain_download_is_disabled_by_default,
    rustup_downloads_toolchain_only_on_request if has_rustup(),
];

/// Tests `source` without the sandbox's own offline settings. Every download goes to a mock on
/// loopback, whose URL `assignments` can use as `$mock`. Returns the output and the number of
/// connections.
fn count_connections(sandbox: &Sandbox, assignments: &str, source: &str) -> (ProcessOutput, usize) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let environment = format!(
        "unset GOPROXY GOTOOLCHAIN GOPRIVATE GONOPROXY RUSTUP_AUTO_INSTALL RUSTUP_TOOLCHAIN NO_PROXY no_proxy
        mock=http://{address}
        export HTTPS_PROXY=$mock https_proxy=$mock HTTP_PROXY=$mock http_proxy=$mock
        GOENV=off GOPATH=$PWD/go RUSTUP_DIST_SERVER=$mock RUSTUP_UPDATE_ROOT=$mock {assignments}"
    );
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let connections = listener.incoming().take_while(|_| !is_done.load(Ordering::SeqCst));
        let server = scope.spawn(|| connections.count());
        let output = run_one_case(sandbox, &environment, source);
        is_done.store(true, Ordering::SeqCst);
        TcpStream::connect(address).unwrap();
        (output, server.join().unwrap())
    })
}

fn go_downloads_module_only_on_request(sandbox: &Sandbox) {
    let hash = format!("h1:{}=", "A".repeat(43));
    sandbox.write_file("go.mod", "module contest\ngo 1.18\nrequire rules.invalid/rules v1.0.0\n");
    sandbox.write_file(
        "go.sum",
        format!("rules.invalid/rules v1.0.0 {hash}\nrules.invalid/rules v1.0.0/go.mod {hash}\n"),
    );
    let main = r#"import "fmt"; func main() { fmt.Println("Case #1: 0") }"#;
    sandbox.write_file("alone.go", format!("package main; {main}"));
    sandbox
        .write_file("sol.go", format!(r#"package main; import _ "rules.invalid/rules"; {main}"#));
    for (source, verdict) in [("alone.go", "passed"), ("sol.go", "compile_error")] {
        let (output, connection_count) = count_connections(sandbox, "", source);
        assert_verdict(&parse_stdout(&output), verdict);
        assert_eq!(connection_count, 0, "{output:?}");
    }
    let (output, connection_count) = count_connections(sandbox, "GOPROXY=$mock", "sol.go");
    assert_ne!(connection_count, 0, "{output:?}");
}

/// The mock `go` fails with the value of `GOTOOLCHAIN` as its error message.
fn go_toolchain_download_is_disabled_by_default(sandbox: &Sandbox) {
    sandbox.write_file("mock", "#!/bin/sh\n[ $1 = list ] || { echo $GOTOOLCHAIN; exit 1; }");
    sandbox.write_file("sol.go", "package main\nfunc main() {}");
    sandbox.expect_success("mkdir bin; cp mock bin/go; chmod +x bin/go");
    for (assignment, expected) in [("", "local"), ("GOTOOLCHAIN=path", "path")] {
        let assignments = format!("{assignment} PATH=$PWD/bin:$PATH");
        let (output, _) = count_connections(sandbox, &assignments, "sol.go");
        assert_eq!(parse_stdout(&output)["reason"], expected);
    }
}

/// rustup gets a home of its own, whose default toolchain is a link to the installed one.
fn rustup_downloads_toolchain_only_on_request(sandbox: &Sandbox) {
    let script = r#"sysroot=$(rustc --print sysroot); export RUSTUP_HOME=$PWD/rustup
        unset RUSTUP_TOOLCHAIN; rustup toolchain link installed "$sysroot" && rustup default installed"#;
    assert_exit_code(&sandbox.run_shell(script), 0);
    sandbox.write_file("rust-toolchain.toml", "[toolchain]\nchannel = \"1.50.0\"\n");
    sandbox.write_file("sol.rs", r#"fn main() { println!("Case #1: 0") }"#);
    let (output, connection_count) =
        count_connections(sandbox, "RUSTUP_HOME=$PWD/rustup", "sol.rs");
    assert_verdict(&parse_report(&output), "passed");
    assert_eq!(connection_count, 0, "{output:?}");
    let assignments = "RUSTUP_HOME=$PWD/rustup RUSTUP_AUTO_INSTALL=1";
    let (output, connection_count) = count_connections(sandbox, assignments, "sol.rs");
    assert_ne!(connection_count, 0, "{output:?}");
}
