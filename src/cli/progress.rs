//! Shows how much has been read, on a terminal and only once the work has taken a second.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar};

const QUIET: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

pub(super) fn with_spinner<T>(work: impl FnOnce(&AtomicU64) -> T) -> T {
    let bytes = &AtomicU64::new(0);
    if !io::stderr().is_terminal() {
        return work(bytes);
    }
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (spinner, mut pause) = (ProgressBar::new_spinner(), QUIET);
            while done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(format!("reading logs: {}", HumanBytes(bytes.load(Ordering::Relaxed))));
                spinner.tick();
                pause = FRAME;
            }
            if pause == FRAME {
                spinner.finish_and_clear();
            }
        });
        let _working = working;
        work(bytes)
    })
}
