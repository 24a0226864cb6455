//! The reasons for which a run can be unfit, each with a description and advice.

use std::fmt;

use itertools::Itertools;

use crate::model::{Damage, Health, Object, ObjectId, ObjectKind, Problem, ProblemKind, words};

/// One reason that a run is unfit. A `summary` comes from the row of the run's report that shows the reason.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Unfitness {
    /// The run lasts longer than any time that a baseline can hold.
    TooLong,
    NeverServed,
    Crashed,
    /// The apiserver started again without having been told to stop.
    Killed,
    StartCutOff,
    /// The log ends just as serving begins.
    EndCutOff,
    MembersDisagree,
    /// An audit log or a dump could be read only in part.
    Damaged {
        damage: Damage,
        has_log: bool,
    },
    /// A problem that stops writes or readiness lasts to the end.
    LastingProblem {
        cause: String,
    },
    /// A request is still denied at the end, or an aggregated API still fails.
    LastingFailure {
        is_denial: bool,
        subject: String,
        cause: String,
    },
    /// An object has failed, is not ready or was rolled back.
    Unwell {
        id: ObjectId,
        subject: String,
        health: Health,
    },
    /// The log names more apiservers than were given.
    OneMember {
        apiservers: usize,
    },

    // The remaining flaws show only in comparison with a baseline.
    /// The log cannot show what the baseline requires.
    Incomplete {
        summary: String,
        advice: Option<String>,
    },
    /// A problem or a restart kept something from being made.
    Blocked {
        summary: String,
    },
    /// A restart that the baseline's `restarts` does not allow.
    Restarted {
        summary: String,
    },
    StoppedEarly {
        summary: String,
        against: String,
    },
    /// Services are missing from this many stages that did happen, as in the log of one HA member.
    MayBeOneMember {
        stages: usize,
        against: String,
    },
    /// The run lacks a source that the baseline was learned from.
    FewerSources {
        summary: String,
        against: String,
    },
    /// The run's sources cannot show anything that the baseline requires.
    NothingInCommon {
        summary: String,
        against: String,
    },
}

impl Unfitness {
    pub(super) fn lasting(problem: &Problem) -> Self {
        let cause = problem.cause.clone();
        if problem.stops_work() {
            return Self::LastingProblem { cause };
        }
        let is_denial = problem.kind != ProblemKind::Apiservice;
        Self::LastingFailure { is_denial, subject: problem.subject.clone(), cause }
    }

    pub(super) fn unwell(object: &Object) -> Option<Self> {
        let health =
            object.health.clone().filter(|health| !health.is_well() && !health.has_few_restarts())?;
        // In many healthy clusters a LoadBalancer Service never gets an address, and a certificate request is
        // never approved.
        if matches!(health, Health::Waiting { .. })
            && (object.is_transient || object.id.kind == ObjectKind::Service)
        {
            return None;
        }
        Some(Self::Unwell { id: object.id.clone(), subject: object.id.path(), health })
    }

    /// The object, request or aggregated API at fault, if a baseline could list that fault as known.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Unwell { subject, .. } | Self::LastingFailure { subject, .. } => Some(subject),
            _ => None,
        }
    }

    /// Advice for the user. `paths` are the arguments that give the run.
    pub(super) fn remedy(&self, paths: &[String]) -> String {
        match self {
            Self::TooLong => "if its clock is right, choose the beginning with --window",
            Self::Damaged { .. } => "or leave that file out with --exclude or --evidence",
            Self::OneMember { .. } | Self::MayBeOneMember { .. } => {
                "give every member's log with --merge, or leave services out with --scope restart"
            }
            Self::Incomplete { advice, .. } => advice.as_deref().unwrap_or("give the whole log"),
            Self::StoppedEarly { .. } => "give a run that went on to the end",
            Self::FewerSources { .. } | Self::NothingInCommon { .. } => {
                "give the same sources, or name those to use with --evidence"
            }
            Self::LastingFailure { .. }
            | Self::Unwell { .. }
            | Self::Blocked { .. }
            | Self::Restarted { .. } => "fix that and run it again",
            _ => {
                let paths = paths.iter().map(|path| words::shell_path(path)).join(" ");
                return format!("see why with `bootdiff check {paths}`, and give a healthy run");
            }
        }
        .to_owned()
    }
}

impl fmt::Display for Unfitness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => f.write_str("its milestones span more than a year"),
            Self::NeverServed => f.write_str("it has a start that never served"),
            Self::Crashed => f.write_str("it crashed"),
            Self::Killed => f.write_str("the apiserver restarted in it with no graceful stop"),
            Self::StartCutOff => f.write_str("it is incomplete: its start is cut off"),
            Self::EndCutOff => f.write_str("it is incomplete: it is cut off just as serving began"),
            Self::MembersDisagree => f.write_str("its members disagree on their version, plugins or APIs"),
            Self::Damaged { damage, .. } => write!(f, "it is damaged: {damage}"),
            Self::LastingProblem { cause } => {
                write!(f, "it ends with a problem that stops writes or readiness ({cause})")
            }
            Self::LastingFailure { is_denial: false, subject, cause } => {
                write!(f, "aggregated API {subject} still fails at its end ({cause})")
            }
            Self::LastingFailure { is_denial: true, subject, cause } => {
                write!(f, "a request is still denied at its end: {subject} ({cause})")
            }
            Self::Unwell { id, health, .. } => {
                write!(f, "{id} is not well at its end ({health})")
            }
            Self::OneMember { apiservers } => write!(
                f,
                "it is incomplete: the cluster has {apiservers} apiservers, and each logs only the services that it made"
            ),
            Self::Incomplete { summary, .. } => write!(f, "it is incomplete: {summary}"),
            Self::Blocked { summary } => write!(f, "it was blocked: {summary}"),
            Self::Restarted { summary } => write!(f, "it has a restart that was not planned: {summary}"),
            Self::StoppedEarly { summary, against } => {
                write!(f, "it stopped early, compared with {against}: {summary}")
            }
            Self::MayBeOneMember { stages, against } => write!(
                f,
                "it may be one member of an HA cluster: compared with {against}, it lacks services in {stages} stages \
                 that did happen"
            ),
            Self::FewerSources { summary, against } | Self::NothingInCommon { summary, against } => {
                write!(f, "it is incomplete, compared with {against}: {summary}")
            }
        }
    }
}
