//! Table tests for the parsing of crash output.
//!
//! The samples are from gcc 12, clang 14, Rust 1.100, OpenJDK 17, Python 3.11, Node.js 26 and Go 1.19, with
//! shortened paths and stack traces.

use super::*;

const UBSAN_INDEX: &str = "\
sol.cpp:10:35: runtime error: index 8 out of bounds for type 'int [8]'
    #0 0x401adc in main /src/sol.cpp:10
    #1 0x7f75a4c46249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
    #2 0x7f75a4c46304 in __libc_start_main_impl ../csu/libc-start.c:360
    #3 0x4011e0 in _start (/src/solver+0x4011e0)

";

const ASAN_HEAP_OVERFLOW: &str = "\
=================================================================
==26270==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x603000000060 at pc 0x0000004016a1 bp 0x7ffe09bae100 sp 0x7ffe09bae0f8
READ of size 4 at 0x603000000060 thread T0
    #0 0x4016a0 in main /src/sol.cpp:11
    #1 0x7f9bc4a46249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
    #2 0x7f9bc4a46304 in __libc_start_main_impl ../csu/libc-start.c:360
    #3 0x401180 in _start (/src/solver+0x401180)

0x603000000060 is located 0 bytes to the right of 32-byte region [0x603000000040,0x603000000060)
allocated by thread T0 here:
    #0 0x7f9bc4cb9628 in operator new[](unsigned long) ../../../../src/libsanitizer/asan/asan_new_delete.cpp:98
    #1 0x401430 in main /src/sol.cpp:7
";

const ASAN_STACK_OVERFLOW: &str = "\
AddressSanitizer:DEADLYSIGNAL
=================================================================
==26273==ERROR: AddressSanitizer: stack-overflow on address 0x7fff9cec8f88 (pc 0x0000004012c4 bp 0x7fff9cec9040 sp 0x7fff9cec8f80 T0)
    #0 0x4012c4 in recurse(int) /src/sol.cpp:4
    #1 0x4013cb in recurse(int) /src/sol.cpp:4
";

const CPP_ASSERTION: &str =
    "sol: sol.cpp:13: int main(int, char**): Assertion `argc == 1' failed.\n";

const CPP_EXCEPTION: &str = "\
terminate called after throwing an instance of 'std::out_of_range'
  what():  vector::_M_range_check: __n (which is 2) >= this->size() (which is 2)
";

const RUST_PANIC: &str = "
thread 'main' (26298) panicked at sol.rs:5:30:
index out of bounds: the len is 8 but the index is 8
";

const RUST_STACK_OVERFLOW: &str = "
thread 'main' (26301) has overflowed its stack
fatal runtime error: stack overflow, aborting
";

const JAVA_EXCEPTION: &str = "\
Exception in thread \"main\" java.lang.NumberFormatException: For input string: \"A1\"
\tat java.base/java.lang.NumberFormatException.forInputString(NumberFormatException.java:67)
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\tat java.base/java.lang.Integer.parseInt(Integer.java:786)
\tat Main.main(Main.java:5)
";

const JAVA_STACK_OVERFLOW: &str = "\
Exception in thread \"main\" java.lang.StackOverflowError
\tat Main.recurse(Main.java:2)
\tat Main.recurse(Main.java:2)
";

const PYTHON_EXCEPTION: &str = r#"Traceback (most recent call last):
  File "sol.py", line 8, in <module>
    count([])
  File "sol.py", line 3, in count
    return grid[8]
           ~~~~^^^
IndexError: list index out of range
"#;

const PYTHON_STACK_OVERFLOW: &str = r#"Traceback (most recent call last):
  File "sol.py", line 7, in <module>
    recurse()
  File "sol.py", line 5, in recurse
    recurse()
  [Previous line repeated 996 more times]
RecursionError: maximum recursion depth exceeded
"#;

const PYTHON_THREAD_EXCEPTION: &str = r#"Exception in thread Thread-1 (main):
Traceback (most recent call last):
  File "sol.py", line 3, in main
    raise ValueError("first\nsecond")
ValueError: first
second
"#;

const NODE_EXCEPTION: &str = "\
node:fs:785
  return binding.open(
                 ^

Error: ENOENT: no such file or directory, open 'input'
    at Object.openSync (node:fs:785:18)
    at Object.<anonymous> (sol.js:1:15)

Node.js v26.15.1
";

const NODE_THROWN_STRING: &str = "
sol.js:1
throw 'no board'
^
no board

Node.js v26.15.1
";

const NODE_STACK_OVERFLOW: &str = "\
sol.js:1
function recurse() { recurse() }
                     ^

RangeError: Maximum call stack size exceeded
    at recurse (sol.js:1:22)

Node.js v26.15.1
";

const GO_PANIC: &str = "\
panic: runtime error: index out of range [8] with length 1

goroutine 1 [running]:
main.main()
\t/src/sol.go:7 +0x1d
";

const GO_STACK_OVERFLOW: &str = "\
runtime: goroutine stack exceeds 268435456-byte limit
fatal error: stack overflow

runtime stack:
runtime.throw({0x46a3b1?, 0x4c1f20?})
\t/usr/lib/go/src/runtime/panic.go:1047 +0x5d

goroutine 1 [running]:
main.recurse(0x0?)
\t/src/sol.go:3 +0x45
";

const CLANG_LIBRARY_ERROR: &str = "\
==13785==ERROR: AddressSanitizer: SEGV on unknown address 0x0000000000c0 (pc 0x7f23c72b843e bp 0x7ffe92c96fb0 sp 0x7ffe92c96870 T0)
    #0 0x7f23c72b843e in __vfprintf_internal stdio-common/./stdio-common/vfprintf-internal.c:722:3
    #1 0x4424ba in fprintf (/src/solver+0x4424ba) (BuildId: 90536863bb0625df)
    #2 0x4dd054 in main /src/12:30/include/my sol.c:10:17
";

const ASAN_UNSYMBOLIZED: &str = "\
==13642==ERROR: AddressSanitizer: attempting double-free on 0x602000000010 in thread T0:
    #0 0x7fb62104a730  (/lib/x86_64-linux-gnu/libasan.so.8+0x4a730)
    #1 0x40139d  (/src/solver+0x40139d)
";

const UBSAN_ADDRESS: &str = "\
sol (1).c:11:50: runtime error: load of address 0x7ffd8a598ba4 with insufficient space for an object of type 'int'
";

const CPP_LIBRARY_ASSERTION: &str = "\
/usr/include/c++/12/bits/stl_vector.h:1123: std::vector<_Tp, _Alloc>::reference std::vector<_Tp, _Alloc>::operator[](size_type): Assertion '__n < this->size()' failed.
==13657==ERROR: AddressSanitizer: ABRT on unknown address 0x000000003559 (pc 0x7fcd278a960c T0)
    #0 0x7fcd27845471 in __GI_abort stdlib/abort.c:79
    #1 0x4013a0 in std::vector<int>::operator[](unsigned long) /usr/include/c++/12/bits/stl_vector.h:1123
    #2 0x4013d4 in main /src/sol.cpp:9
";

const JAVA_CHAIN: &str = "\
Exception in thread \"main\" java.lang.RuntimeException: java.lang.ArithmeticException: / by zero
\tat Main.main(Main.java:9)
Caused by: java.lang.ArithmeticException: / by zero
\tat Main.count(Main.java:3)
\t... 1 more
";

const PYTHON_CHAIN: &str = r#"Traceback (most recent call last):
  File "sol.py", line 3, in __init__
    return statistics.mean([])
  File "/usr/lib/python3.11/statistics.py", line 432, in mean
    raise StatisticsError('mean requires at least one data point')
statistics.StatisticsError: mean requires at least one data point

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "sol.py", line 9, in <module>
    raise RuntimeError("failed") from error
RuntimeError: failed
"#;

const NODE_CHAIN: &str = "\
sol.js:9
throw new Error('failed', { cause });
^

Error: failed
    at Object.<anonymous> (sol.js:9:7) {
  [cause]: RangeError: Invalid count value: -1
      at String.repeat (<anonymous>)
      at count (sol.js:3:14)
}

Node.js v26.15.1
";

const GO_LIBRARY_PANIC: &str = "\
panic: strings: negative Repeat count

goroutine 1 [running]:
strings.Repeat({0x46a3b1?, 0x1?}, 0x0?)
\t/opt/sdk/src/strings/strings.go:538 +0x5a9
main.main()
\t/src/sol.go:7 +0x1d
";

/// Each sample with its expected kind and location, and its expected cause line.
const CRASHES: &[(&str, &str, &str)] = &[
    (
        UBSAN_INDEX,
        "index at sol.cpp:10:35",
        "sol.cpp:10:35: runtime error: index 8 out of bounds for type 'int [8]'",
    ),
    (
        UBSAN_ADDRESS,
        "load of address with insufficient space for an object of type at sol (1).c:11:50",
        "sol (1).c:11:50: runtime error: load of address with insufficient space for an object of type 'int'",
    ),
    (
        ASAN_HEAP_OVERFLOW,
        "heap-buffer-overflow at sol.cpp:11",
        "sol.cpp:11: AddressSanitizer: heap-buffer-overflow",
    ),
    (ASAN_STACK_OVERFLOW, STACK_OVERFLOW, "sol.cpp:4: AddressSanitizer: stack-overflow"),
    (
        ASAN_UNSYMBOLIZED,
        "attempting double-free at solver+0x40139d)",
        "AddressSanitizer: attempting double-free",
    ),
    (CLANG_LIBRARY_ERROR, "SEGV at my sol.c:10", "my sol.c:10: AddressSanitizer: SEGV"),
    (CPP_ASSERTION, "`argc at sol.cpp:13", "sol.cpp:13: Assertion `argc == 1' failed."),
    (
        CPP_LIBRARY_ASSERTION,
        "'__n at sol.cpp:9",
        "sol.cpp:9: Assertion '__n < this->size()' failed.",
    ),
    (
        CPP_EXCEPTION,
        "'std::out_of_range' at ?",
        "uncaught 'std::out_of_range': vector::_M_range_check: __n (which is 2) >= this->size() (which is 2)",
    ),
    (
        RUST_PANIC,
        "index out of bounds at sol.rs:5:30:",
        "panicked at sol.rs:5:30: index out of bounds: the len is 8 but the index is 8",
    ),
    (RUST_STACK_OVERFLOW, STACK_OVERFLOW, STACK_OVERFLOW),
    (
        JAVA_EXCEPTION,
        "java.lang.NumberFormatException at Main.java:5",
        "Exception in thread \"main\" java.lang.NumberFormatException: For input string: \"A1\"",
    ),
    (
        JAVA_CHAIN,
        "java.lang.ArithmeticException at Main.java:3",
        "java.lang.ArithmeticException: / by zero",
    ),
    (
        JAVA_STACK_OVERFLOW,
        STACK_OVERFLOW,
        "Exception in thread \"main\" java.lang.StackOverflowError",
    ),
    (PYTHON_EXCEPTION, "IndexError at sol.py:3", "IndexError: list index out of range"),
    (
        PYTHON_CHAIN,
        "statistics.StatisticsError at sol.py:3",
        "statistics.StatisticsError: mean requires at least one data point",
    ),
    (PYTHON_STACK_OVERFLOW, STACK_OVERFLOW, "RecursionError: maximum recursion depth exceeded"),
    (PYTHON_THREAD_EXCEPTION, "ValueError at sol.py:3", "ValueError: first"),
    (
        NODE_EXCEPTION,
        "Error at sol.js:1:15",
        "Error: ENOENT: no such file or directory, open 'input'",
    ),
    (NODE_CHAIN, "RangeError at sol.js:3:14", "RangeError: Invalid count value: -1"),
    (NODE_THROWN_STRING, " at sol.js:1", "no board"),
    (NODE_STACK_OVERFLOW, STACK_OVERFLOW, "RangeError: Maximum call stack size exceeded"),
    (GO_PANIC, "panic at sol.go:7", "panic: runtime error: index out of range [8] with length 1"),
    (GO_LIBRARY_PANIC, "panic at sol.go:7", "panic: strings: negative Repeat count"),
    (GO_STACK_OVERFLOW, STACK_OVERFLOW, "fatal error: stack overflow"),
];

const STACK_OVERFLOW: &str = "stack overflow";

fn format_signature(signature: CrashSignature) -> String {
    match signature {
        CrashSignature::StackOverflow => STACK_OVERFLOW.into(),
        CrashSignature::Panic { kind, location }
        | CrashSignature::Error { kind, location }
        | CrashSignature::Unsymbolized { kind, offset: location } => {
            format!("{kind} at {}", location.as_deref().unwrap_or("?"))
        }
    }
}

/// Returns whether `sample` keeps its cause after `from` is replaced with `to`.
fn is_cause_preserved(sample: &str, from: &str, to: &str) -> bool {
    assert!(sample.contains(from), "{from:?} is not in {sample}");
    let parse = |text: &str| parse_crash_signature(text.as_bytes()).expect(text);
    parse(sample).is_same_cause(&parse(&sample.replace(from, to)))
}

#[test]
fn parses_signature_and_cause_line() {
    for &(sample, expected_signature, expected_line) in CRASHES {
        for stderr in [sample.to_owned(), format!("debug\n{sample}"), sample.replace('\n', "\r\n")]
        {
            let bytes = stderr.as_bytes();
            let signature = parse_crash_signature(bytes).expect(sample);
            assert_eq!(format_signature(signature), expected_signature, "{stderr}");
            assert_eq!(extract_cause_line(bytes).expect(sample), expected_line);
            assert_eq!(is_stack_overflow(bytes), expected_signature == STACK_OVERFLOW, "{stderr}");
        }
    }
}

/// A limit can end a solver at any byte of its report, and only the end of a long report is kept.
#[test]
fn truncated_report_is_parsed_without_a_panic() {
    for (sample, ..) in CRASHES {
        for offset in 0..sample.len() {
            for part in <[_; 2]>::from(sample.as_bytes().split_at(offset)) {
                assert!(extract_excerpt(part).len() <= HEAD_LINE_COUNT + 1 + TAIL_LINE_COUNT);
            }
        }
    }
}

#[test]
fn panics_without_a_location_are_compared_by_their_message() {
    const UNWRAP_MESSAGE: &str = "called `Result::unwrap()` on an `Err` value";
    for (first, second, expected) in [
        ("invalid square A1", "invalid square H8", true),
        ("unsupported Knight", "unsupported Queen", true),
        ("A1 is occupied", "H8 is occupied", true),
        ("attempt to add with overflow", "attempt to subtract with overflow", false),
        (
            &format!("{UNWRAP_MESSAGE}: Empty"),
            &format!("{UNWRAP_MESSAGE}: PoisonError {{ .. }}"),
            false,
        ),
    ] {
        let first_panic = CrashSignature::from_panic(first, Some("sol.rs:1:1".into()));
        let second_panic = CrashSignature::from_panic(second, None);
        assert_eq!(first_panic.is_same_cause(&second_panic), expected, "{first}, {second}");
    }
}

#[test]
fn excerpt_of_chained_exception_has_the_original_and_the_last() {
    for (sample, expected_frame, expected_last) in [
        (JAVA_CHAIN, "Main.java:3", "Later exception: java.lang.RuntimeException"),
        (PYTHON_CHAIN, "line 3", "Later exception: RuntimeError: failed"),
        (NODE_CHAIN, "sol.js:3", "Later exception: Error: failed"),
    ] {
        let excerpt = extract_excerpt(sample.as_bytes());
        assert!(excerpt[1..3].concat().contains(expected_frame), "{excerpt:?}");
        assert!(excerpt.last().unwrap().starts_with(expected_last), "{excerpt:?}");
    }
}

#[test]
fn unrecognised_output_has_no_signature() {
    for stderr in ["", "Segmentation fault\n", "row = 8\n", "Exception in thread \"", "panic: no\n"]
    {
        assert_eq!(parse_crash_signature(stderr.as_bytes()), None, "{stderr}");
        assert_eq!(extract_cause_line(stderr.as_bytes()), None, "{stderr}");
    }
}

#[test]
fn signature_ignores_values_addresses_and_ids() {
    for (sample, from, to) in [
        (UBSAN_INDEX, "index 8", "index -1"),
        (ASAN_HEAP_OVERFLOW, "0x4", "0x5"),
        (ASAN_HEAP_OVERFLOW, "26270", "7"),
        (ASAN_STACK_OVERFLOW, "sol.cpp:4", "sol.cpp:5"),
        (CPP_EXCEPTION, "which is 2", "which is 9"),
        (RUST_PANIC, "26298", "7"),
        (RUST_PANIC, "index is 8", "index is 9"),
        (JAVA_EXCEPTION, "A1", "H8"),
        (JAVA_EXCEPTION, "Integer.java:668", "Integer.java:654"),
        (PYTHON_EXCEPTION, "line 8", "line 9"),
        (NODE_EXCEPTION, "'input'", "'output'"),
        (NODE_THROWN_STRING, "no board", "8"),
        (GO_PANIC, "[8]", "[9]"),
        (GO_PANIC, "0x1d", "0x2d"),
        (RUST_PANIC, "index out of", "another message"),
        (ASAN_HEAP_OVERFLOW, "in main /src/", "in main /job2/"),
        (CLANG_LIBRARY_ERROR, "10:17", "10:30"),
        (JAVA_CHAIN, "Main.java:9", "Main.java:8"),
        (PYTHON_CHAIN, "line 432", "line 433"),
        (NODE_CHAIN, "sol.js:9", "sol.js:8"),
    ] {
        assert!(is_cause_preserved(sample, from, to), "{from} -> {to}");
    }
}

#[test]
fn signature_distinguishes_causes_and_locations() {
    for (sample, from, to) in [
        (UBSAN_INDEX, "10:35", "10:36"),
        (ASAN_HEAP_OVERFLOW, "sol.cpp:11", "sol.cpp:12"),
        (ASAN_HEAP_OVERFLOW, "heap-buffer-overflow", "heap-use-after-free"),
        (CPP_ASSERTION, "sol.cpp:13", "sol.cpp:14"),
        (CPP_EXCEPTION, "out_of_range", "bad_alloc"),
        (RUST_PANIC, "5:30", "6:30"),
        (JAVA_EXCEPTION, "Main.java:5", "Main.java:6"),
        (JAVA_EXCEPTION, "NumberFormat", "NullPointer"),
        (PYTHON_EXCEPTION, "line 3", "line 4"),
        (PYTHON_EXCEPTION, "IndexError", "KeyError"),
        (NODE_EXCEPTION, "sol.js:1", "sol.js:2"),
        (GO_PANIC, "sol.go:7", "sol.go:8"),
        (ASAN_UNSYMBOLIZED, "40139d", "4013ff"),
        (CPP_LIBRARY_ASSERTION, "sol.cpp:9", "sol.cpp:10"),
        (JAVA_CHAIN, "Main.java:3", "Main.java:4"),
        (PYTHON_CHAIN, "line 3", "line 4"),
        (NODE_CHAIN, "sol.js:3", "sol.js:4"),
    ] {
        assert!(!is_cause_preserved(sample, from, to), "{from} -> {to}");
    }
}

#[test]
fn excerpt_keeps_cause_and_solver_frames() {
    for (sample, expected_line_indices) in [
        (UBSAN_INDEX, &[0, 1][..]),
        (ASAN_HEAP_OVERFLOW, &[1, 2, 3]),
        (ASAN_STACK_OVERFLOW, &[2, 3, 4]),
        (CPP_EXCEPTION, &[0, 1]),
        (RUST_PANIC, &[1, 2]),
        (JAVA_EXCEPTION, &[0, 4]),
        (PYTHON_EXCEPTION, &[0, 1, 2, 3, 4, 5, 6]),
        (NODE_EXCEPTION, &[0, 1, 2, 4, 6]),
        (GO_PANIC, &[0, 2, 3, 4]),
    ] {
        let lines: Vec<&str> = sample.lines().collect();
        let expected: Vec<&str> = expected_line_indices.iter().map(|&index| lines[index]).collect();
        assert_eq!(extract_excerpt(sample.as_bytes()), expected);
    }
}

#[test]
fn excerpt_of_unrecognised_output_keeps_head_and_tail() {
    let stderr: String = (1..=30).map(|number| format!("{number}\n")).collect();
    let excerpt = extract_excerpt(stderr.as_bytes()).join(" ");
    assert_eq!(excerpt, "1 2 3 4 5 6 7 8 ... 19 20 21 22 23 24 25 26 27 28 29 30");
}

#[test]
fn truncation_keeps_crash_report_or_both_ends() {
    let debug_output = "debug\n".repeat(100);
    for (stderr, max_len, expected) in [
        ("short\x1b".to_owned(), 15, printable(b"short\x1b")),
        (format!("first{debug_output}final"), 15, "first\n...\nfinal".to_owned()),
        (
            format!("{debug_output}{CPP_ASSERTION}{debug_output}"),
            CPP_ASSERTION.len(),
            CPP_ASSERTION.to_owned(),
        ),
    ] {
        assert_eq!(truncate_and_escape(stderr.as_bytes(), max_len), expected);
    }
}

#[test]
fn last_message_is_escaped_and_truncated() {
    for (stderr, expected) in [
        (" \n".to_owned(), None),
        ("debug\nno\tboard\x1b\r\n\n".to_owned(), Some(printable(b"no board\x1b"))),
        ("Warning\nawait promise\n^\n\n".to_owned(), Some("Warning".to_owned())),
        ("x".repeat(1000), Some("x".repeat(MAX_MESSAGE_CHARS))),
    ] {
        assert_eq!(extract_last_message(stderr.as_bytes()), expected);
    }
}
