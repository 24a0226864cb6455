//! Which flaws each command tolerates, and the options that override the others.

use itertools::Itertools;

use super::Unfitness;
use crate::error::Error;
use crate::model::pattern::matches;
use crate::model::words;

/// What a run will be used for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// To learn a baseline that will be saved.
    Learn { allow_mixed: bool, allow_broken: &'a [String] },
    /// To change a baseline.
    Accept { force: bool },
    /// To be the new side of release notes, which may go into a changelog.
    NewRelease { is_recorded: bool, force: bool },
    /// To be the old side of release notes. What this side lacks is taken to have been added later.
    OldRelease { force: bool },
    /// To be what other runs are compared with, in `diff` and `fleet`. The run's faults are not learned as known.
    Reference,
    /// To be counted in the times and contents that `trend` analyses.
    Trend { has_baseline: bool },
}

impl Purpose<'_> {
    pub fn tolerates(self, flaw: &Unfitness) -> bool {
        use Unfitness::*;
        let is_overruled = |is_given: bool| is_given && self.option_for(flaw).is_some();
        match (self, flaw) {
            // `learn` records planned restarts in the baseline, and release notes ignore them.
            (Self::Learn { .. } | Self::NewRelease { .. } | Self::OldRelease { .. }, Restarted { .. }) => {
                true
            }
            (Self::Learn { allow_mixed, allow_broken }, _) => match flaw.subject() {
                Some(subject) => allow_broken.iter().any(|pattern| matches(pattern, subject)),
                None => is_overruled(allow_mixed),
            },
            (Self::Reference, OneMember { .. }) => false,
            // The other commands compare the run with a baseline, which shows whether a service is lacking.
            (_, OneMember { .. }) => true,
            // The release notes say what they could not compare because of these flaws.
            (Self::NewRelease { is_recorded: false, .. }, StoppedEarly { .. } | FewerSources { .. }) => true,
            (Self::OldRelease { .. }, StoppedEarly { .. } | MayBeOneMember { .. } | FewerSources { .. }) => {
                true
            }
            (Self::Accept { force } | Self::NewRelease { force, .. } | Self::OldRelease { force }, _) => {
                is_overruled(force)
            }
            (Self::Reference | Self::Trend { .. }, Damaged { has_log, .. }) => *has_log,
            (Self::Reference | Self::Trend { .. }, Unwell { .. } | LastingFailure { .. }) => true,
            // Without a baseline, what a run lacks may only have been added later.
            (Self::Trend { has_baseline }, Blocked { .. } | Restarted { .. }) => !has_baseline,
            (
                Self::Trend { .. },
                StoppedEarly { .. } | MayBeOneMember { .. } | FewerSources { .. } | NothingInCommon { .. },
            ) => true,
            (Self::Reference | Self::Trend { .. }, _) => false,
        }
    }

    /// The option that overrides this flaw, if there is one.
    fn option_for(self, flaw: &Unfitness) -> Option<String> {
        use Unfitness::*;
        let may_be_intended =
            matches!(flaw, StoppedEarly { .. } | MayBeOneMember { .. } | FewerSources { .. });
        let is_outage = matches!(
            flaw,
            LastingProblem { .. } | LastingFailure { .. } | Unwell { .. } | Blocked { .. } | Restarted { .. }
        );
        match self {
            Self::Learn { .. } if may_be_intended || matches!(flaw, NothingInCommon { .. }) => {
                Some("--allow-mixed".to_owned())
            }
            Self::Learn { .. } => Some(format!("--allow-broken {}", words::shell(flaw.subject()?))),
            Self::Accept { .. } | Self::NewRelease { .. } | Self::OldRelease { .. } => {
                (may_be_intended || is_outage).then(|| "--force".to_owned())
            }
            Self::Reference | Self::Trend { .. } => None,
        }
    }

    /// The error names the run, the first flaw that is not tolerated, and what to do.
    pub fn ensure_tolerated(self, name: &str, paths: &[String], flaws: &[Unfitness]) -> Result<(), Error> {
        let refused = || flaws.iter().filter(|flaw| !self.tolerates(flaw));
        // An option is worth naming only if no other flaw rules the run out.
        let Some(flaw) = refused().min_by_key(|flaw| self.option_for(flaw).is_some()) else { return Ok(()) };
        let consequence = match self {
            Self::Learn { .. } | Self::Reference | Self::Trend { .. } => "it is no model of a healthy run",
            Self::Accept { .. } => "it cannot be accepted",
            Self::NewRelease { .. } | Self::OldRelease { .. } => "the notes could announce false changes",
        };
        let mut cause = format!("{consequence}, because {flaw}; {}", flaw.remedy(paths));
        cause.extend(self.option_for(flaw).map(|option| format!("; or if it is meant so, pass {option}")));
        let others =
            refused().filter(|other| other.subject() != flaw.subject()).filter_map(Unfitness::subject);
        let others = words::some(others.unique(), 5);
        if !others.is_empty() {
            cause += &format!(". Also not well: {others}");
        }
        Err(Error::unfit(name, cause))
    }
}
