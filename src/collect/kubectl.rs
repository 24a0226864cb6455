//! Runs the user's `kubectl`, so that their contexts and credential plugins work.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::input::{describe, lossy_text};
use crate::model::words;

/// How often a running command is checked against its time limit.
const POLL: Duration = Duration::from_millis(10);
/// A credential plugin may keep kubectl's stderr open after kubectl has ended.
const STDERR_WAIT: Duration = Duration::from_secs(1);

/// Which cluster to read. What is not given is left to kubectl.
#[derive(Debug, Clone, Default)]
pub(crate) struct Target {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Kubectl<'a> {
    pub target: &'a Target,
    /// The time limit of each command.
    pub limit: Duration,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum KubectlError {
    #[error("kubectl is not on the PATH; install it, since bootdiff reads a cluster through it")]
    NotInstalled,
    #[error("cannot run kubectl: {}", describe(.0))]
    CannotRun(#[from] io::Error),
    #[error("no answer within {}", words::time(*.0))]
    TimedOut(Duration),
    #[error("interrupted")]
    Cancelled,
    /// kubectl may print part of an answer before it fails.
    #[error("{message}")]
    Failed { message: String, output: String },
    /// The parser's own message is left out, since it can quote a Secret.
    #[error("kubectl's output is not the JSON that was asked for")]
    NotJson,
}

impl Kubectl<'_> {
    pub(super) fn json<T: DeserializeOwned>(self, arguments: &[&str]) -> Result<T, KubectlError> {
        serde_json::from_str(&self.run(&[arguments, &["-o", "json"]].concat())?)
            .map_err(|_| KubectlError::NotJson)
    }

    /// Returns what kubectl printed. The time limit is not kubectl's `--request-timeout`, with which kubectl
    /// ignores a pod's service account.
    pub(super) fn run(self, arguments: &[&str]) -> Result<String, KubectlError> {
        if (self.is_cancelled)() {
            return Err(KubectlError::Cancelled);
        }
        let mut command = Command::new("kubectl");
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(kubeconfig) = &self.target.kubeconfig {
            command.arg("--kubeconfig").arg(kubeconfig);
        }
        command.args(self.target.context.iter().flat_map(|context| ["--context", context]));
        let mut child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => KubectlError::NotInstalled,
            _ => error.into(),
        })?;
        let (stdout, stderr) =
            (read_in_background(child.stdout.take()), read_in_background(child.stderr.take()));
        let (began, mut output) = (Instant::now(), None);
        let (status, output) = loop {
            output = output.or_else(|| stdout.try_recv().ok());
            if let Some(status) = child.try_wait()?
                && let Some(output) = output
            {
                break (status, output?);
            }
            let is_cancelled = (self.is_cancelled)();
            if is_cancelled || began.elapsed() >= self.limit {
                _ = child.kill().and_then(|()| child.wait());
                return Err(if is_cancelled {
                    KubectlError::Cancelled
                } else {
                    KubectlError::TimedOut(self.limit)
                });
            }
            thread::sleep(POLL);
        };
        if status.success() {
            return Ok(output);
        }
        // Warnings and retries come first, and the error last.
        let errors = stderr.recv_timeout(STDERR_WAIT).ok().and_then(Result::ok).unwrap_or_default();
        let last = errors.lines().map(str::trim).rfind(|line| !line.is_empty());
        let message = last.map_or_else(|| format!("kubectl ended with {status}"), str::to_owned);
        Err(KubectlError::Failed { message, output })
    }
}

fn read_in_background(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<String>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let outcome = pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes));
        _ = sender.send(outcome.map(|_| lossy_text(&bytes).into_owned()));
    });
    receiver
}
