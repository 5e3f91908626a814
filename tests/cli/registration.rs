//! Registers tests with libtest-mimic. `tests/stress` shares this module.

use libtest_mimic::Trial;

/// Defines a module's `list_tests`, which passes each listed function to the crate's `create_test`.
///
/// An entry `test if condition` is reported as ignored when `condition` is false.
#[macro_export]
macro_rules! register_tests {
    ($($test:ident $(if $condition:expr)?),* $(,)?) => {
        pub fn list_tests() -> Vec<libtest_mimic::Trial> {
            vec![$(
                $crate::create_test(concat!(module_path!(), "::", stringify!($test)), $test)
                    $(.with_ignored_flag(!$condition))?
            ),*]
        }
    };
}

/// Returns a test that runs `body`. Its name is `path` without the name of the crate.
pub fn create_test(path: &str, body: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(path.trim_prefix(concat!(env!("CARGO_CRATE_NAME"), "::")), || {
        body();
        Ok(())
    })
}
