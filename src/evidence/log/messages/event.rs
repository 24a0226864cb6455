//! What a record means. A rule returns an [`Event`], and writes the event's subject, detail and value into an
//! [`EventData`].

use crate::model::{Callee, Failing, ProblemKind};

const MAX_ERROR_LENGTH: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Event {
    /// k3s starts. A start logs this event and the next three in this order, or some of them.
    K3sStarting,
    /// k3s or microk8s launches its apiserver.
    Launching,
    /// The first line of most starts.
    Starting,
    Version,
    /// The subject is `Name=value`.
    FeatureGate,
    /// The detail is the list of plugins.
    Admission,
    /// `Adding GroupVersion`. The subject may be built in, or come from a CRD or an APIService.
    GroupVersion,
    /// The subject is served by an APIService.
    Aggregated,
    Serving,
    /// The value is the list of addresses.
    Service,
    ServiceCidr,
    Resource,
    /// The apiserver created an object that only an empty etcd lacks, such as a system PriorityClass.
    BootstrapObjectCreated,
    /// All such objects exist now, whether or not this start created them.
    BootstrapFinished,
    /// The subject lists the apiservers' addresses.
    Peers,
    Stopping,
    /// A slow request's trace. The value is its date, which includes the year.
    SlowRequest,
    /// Another component wrote to the same log. The subject names it.
    OtherComponent,
    /// A milestone's record that is cut short.
    CutShort,
    /// A complete record that begins like a milestone, but continues in words that no rule knows.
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
    /// An info line that says that something is being waited for. It is a problem only if it repeats for
    /// minutes.
    Waiting,
    /// A webhook's refusal.
    Rejection,
    /// Stands for all problems beyond the limit on distinct problems.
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

    /// Whether the event's record is an error or a command line, of which more is quoted.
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

    /// Whether the event shows that an apiserver is past the first moments of its start.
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
    /// The subject, then optionally a NUL and a detail. Records with the same event and key are counted
    /// together.
    pub key: Vec<u8>,
    /// `value`, `error` and `cause` are kept only for the earliest record of a key.
    pub value: Vec<u8>,
    pub error: Vec<u8>,
    pub cause: Vec<u8>,
    pub millis: u32,
    /// Only kube-apiserver logs this record.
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

    /// Keeps an error and its innermost part unmasked, for reports to show.
    pub fn show(&mut self, error: &[u8], cause: &[u8]) {
        for (kept, text) in [(&mut self.error, error), (&mut self.cause, cause)] {
            kept.extend_from_slice(&text[..text.len().min(MAX_ERROR_LENGTH)]);
        }
    }

    /// Returns `event`, and notes that only kube-apiserver logs it.
    pub fn apiserver_only(&mut self, event: Event) -> Option<Event> {
        self.is_apiserver_only = true;
        Some(event)
    }
}
