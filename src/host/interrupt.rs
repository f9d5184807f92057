//! Ctrl-C as a request to wind down, so that sandboxes and scratch folders are cleaned up on the way out.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// From now on Ctrl-C, SIGTERM and SIGHUP only make [`check`] fail.
pub fn defer() {
    // The only failure is that the handler is already in place.
    _ = ctrlc::set_handler(request);
}

pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

pub fn check() -> Result<(), Interrupted> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
}
