//! The abort handler, and the I/O that is allowed inside it.

cfg_select! {
    unix => {
        mod unix;
        pub(super) use unix::*;
    }
    windows => {
        mod windows;
        pub(super) use windows::*;
    }
}
