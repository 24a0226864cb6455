//! What happened to one object, in order.

use std::fmt;
use std::time::Duration;

use crate::model::{ObjectId, Place};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct History {
    /// A pod's workload, or a Job's CronJob. A static pod's owner has the pod's name without the node's.
    pub owner: Option<ObjectId>,
    pub moments: Vec<Moment>,
}

/// Something that happened once, or repeatedly between two times.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Moment {
    pub what: Happening,
    pub at: Duration,
    pub last: Duration,
    pub place: Place,
}

/// Something that happened to an object. All of its text has passed the redactor.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Happening {
    Created,
    /// A request in the audit log.
    Written {
        write: Write,
        user: Box<str>,
    },
    Condition {
        name: Box<str>,
        is_true: bool,
        message: Box<str>,
    },
    /// All of a Deployment's new pods were available. Unlike a pod's readiness, a later outage leaves this time alone.
    RolledOut,
    Pulling {
        image: Box<str>,
    },
    Pulled {
        image: Box<str>,
    },
    ContainerStarted {
        container: Box<str>,
    },
    /// One of the last lines of a failed container's log. Their numbers keep them in order.
    Logged {
        container: Box<str>,
        number: usize,
        line: Box<str>,
    },
    ContainerEnded {
        container: Box<str>,
        exit_code: i64,
    },
    Event {
        reason: Box<str>,
        message: Box<str>,
        is_warning: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Write {
    Create,
    Change,
    Status,
    Delete,
}

impl History {
    pub fn first(&self, is_it: impl Fn(&Happening) -> bool) -> Option<&Moment> {
        self.moments.iter().find(|moment| is_it(&moment.what))
    }

    pub fn created(&self) -> Option<&Moment> {
        self.first(|what| {
            matches!(what, Happening::Created | Happening::Written { write: Write::Create, .. })
        })
    }

    /// When a condition was first seen to become true.
    pub fn became(&self, condition: &str) -> Option<&Moment> {
        self.first(
            |what| matches!(what, Happening::Condition { name, is_true: true, .. } if **name == *condition),
        )
    }

    pub fn event(&self, wanted: &str) -> Option<&Moment> {
        self.first(|what| matches!(what, Happening::Event { reason, .. } if **reason == *wanted))
    }

    pub fn has_events(&self) -> bool {
        self.first(|what| matches!(what, Happening::Event { .. } | Happening::Pulled { .. })).is_some()
    }

    /// Whether an audit log saw the status being written. A condition's first change is then known, and not only its last.
    pub fn has_audited_status(&self) -> bool {
        self.first(|what| matches!(what, Happening::Written { write: Write::Status, .. })).is_some()
    }
}

impl fmt::Display for Happening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Created => f.write_str("created"),
            Self::Written { write: Write::Create, user } => write!(f, "created by {user}"),
            Self::Written { write: Write::Change, user } => write!(f, "changed by {user}"),
            Self::Written { write: Write::Status, user } => write!(f, "status written by {user}"),
            Self::Written { write: Write::Delete, user } => write!(f, "deleted by {user}"),
            Self::Condition { name, is_true: true, .. } => f.write_str(name),
            Self::Condition { name, message, .. } if message.is_empty() => write!(f, "not {name}"),
            Self::Condition { name, message, .. } => write!(f, "not {name}: {message}"),
            Self::RolledOut => f.write_str("rolled out"),
            Self::Pulling { image } => write!(f, "pulling {image}"),
            Self::Pulled { image } => write!(f, "pulled {image}"),
            Self::ContainerStarted { container } => write!(f, "container {container} started"),
            Self::Logged { container, line, .. } => write!(f, "{container} logged: {line}"),
            Self::ContainerEnded { container, exit_code } => {
                write!(f, "container {container} exited with {exit_code}")
            }
            Self::Event { reason, message, .. } => write!(f, "{reason}: {message}"),
        }
    }
}
