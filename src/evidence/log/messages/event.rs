//! What a record means.

use crate::model::{Callee, Failing, ProblemKind};

const MAX_ERROR_LENGTH: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Event {
    /// k3s begins. This and the next three open a start, in this order.
    K3sStarting,
    /// k3s or microk8s begins its apiserver.
    Launching,
    /// The first line of most starts.
    Starting,
    Version,
    /// The subject is `Name=value`.
    FeatureGate,
    /// The detail is the list of plugins.
    Admission,
    /// A group-version, which may be built in, a CRD's or aggregated.
    GroupVersion,
    /// The subject is served by an APIService.
    Aggregated,
    Serving,
    /// The value is the list of addresses.
    Service,
    ServiceCidr,
    Resource,
    /// Something was created that only an empty etcd lacks.
    BootstrapObjectCreated,
    /// The point by which a start has created those things, if it had to.
    BootstrapFinished,
    /// The subject lists the apiservers' addresses.
    Peers,
    Stopping,
    /// The value is the date, which has the year.
    SlowRequest,
    /// Another component wrote to the same log. The subject names it.
    OtherComponent,
    /// A milestone's record that lacks its end.
    CutShort,
    /// A whole record that begins as a milestone's does, and goes on in words that no rule knows.
    Reworded,
    /// A record that was over the size limit.
    Oversized,
    /// A headerless `Error:`, which any program might have printed.
    HeaderlessError,
    /// The fatal error of another component. The subject names it.
    OtherComponentFatal,
    /// The subject lists the health checks that failed.
    FailedChecks,
    /// The detail is the innermost error, masked, and the value is what was called.
    Problem(ProblemKind, Call),
    /// One of the several records of a request that timed out.
    HandlerTimeout,
    /// A client closed its connection before it had the response.
    ClientHungUp,
    /// Information that something is being waited for, which is a problem only if it goes on for minutes.
    Waiting,
    /// A webhook's refusal.
    Rejection,
    /// Problems beyond the limit of distinct ones.
    OverLimit,
}

/// What a problem's record says about the call that failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Call {
    pub failing: Option<Failing>,
    pub callee: Option<Callee>,
}

impl Call {
    pub const NONE: Self = Self { failing: None, callee: None };

    pub fn to(callee: Callee) -> Self {
        Self { callee: Some(callee), ..Self::NONE }
    }
}

impl Event {
    pub fn begins_start(self) -> bool {
        matches!(self, Self::K3sStarting | Self::Launching | Self::Starting | Self::Version)
    }

    /// Whether its record is an error or a command line, which is quoted at length and may hold a secret.
    pub fn quotes_error(self) -> bool {
        self.is_problem() || matches!(self, Self::Launching | Self::OverLimit)
    }

    pub fn is_fatal(self) -> bool {
        matches!(
            self,
            Self::HeaderlessError | Self::OtherComponentFatal | Self::Problem(ProblemKind::Fatal, _)
        )
    }

    pub fn is_problem(self) -> bool {
        self.is_fatal()
            || self == Self::Waiting
            || matches!(self, Self::Problem(..) | Self::FailedChecks | Self::HandlerTimeout | Self::Rejection)
    }

    /// Whether it shows an apiserver past the first moments of its start.
    pub fn shows_activity(self) -> bool {
        match self {
            Self::Problem(kind, _) => !matches!(kind, ProblemKind::Other | ProblemKind::Fatal),
            _ if self.begins_start() || self.is_fatal() => false,
            Self::FeatureGate
            | Self::FailedChecks
            | Self::ClientHungUp
            | Self::Waiting
            | Self::OtherComponent
            | Self::CutShort
            | Self::Reworded
            | Self::Oversized
            | Self::OverLimit => false,
            _ => true,
        }
    }
}

/// What a rule has read from one record. The buffers are reused.
#[derive(Debug, Clone, Default)]
pub(crate) struct EventData {
    /// The subject, and after a NUL a detail that keeps occurrences apart.
    pub key: Vec<u8>,
    /// These three are kept only from the first occurrence.
    pub value: Vec<u8>,
    pub error: Vec<u8>,
    pub cause: Vec<u8>,
    pub millis: u32,
    /// No other program logs this.
    pub is_apiserver_only: bool,
}

impl EventData {
    pub fn clear(&mut self) {
        self.key.clear();
        self.value.clear();
        self.error.clear();
        self.cause.clear();
        (self.millis, self.is_apiserver_only) = (0, false);
    }

    /// Like `clone_from`, whose derived form would not reuse the buffers.
    pub fn copy(&mut self, other: &Self) {
        let Self { key, value, error, cause, millis, is_apiserver_only } = other;
        self.key.clone_from(key);
        self.value.clone_from(value);
        self.error.clone_from(error);
        self.cause.clone_from(cause);
        (self.millis, self.is_apiserver_only) = (*millis, *is_apiserver_only);
    }

    pub fn subject(&mut self, subject: &[u8]) -> &mut Self {
        self.key.extend_from_slice(subject);
        self
    }

    /// The buffer to which the detail is appended.
    pub fn detail(&mut self) -> &mut Vec<u8> {
        self.key.push(0);
        &mut self.key
    }

    /// Keeps an error and its innermost part as they are, to be shown.
    pub fn show(&mut self, error: &[u8], cause: &[u8]) {
        for (kept, text) in [(&mut self.error, error), (&mut self.cause, cause)] {
            kept.extend_from_slice(&text[..text.len().min(MAX_ERROR_LENGTH)]);
        }
    }

    /// Notes that only kube-apiserver logs this event.
    pub fn apiserver_only(&mut self, event: Event) -> Option<Event> {
        self.is_apiserver_only = true;
        Some(event)
    }
}
