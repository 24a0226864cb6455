//! What a stage is called: in a baseline, in a report's tables, and in a sentence.

use itertools::Itertools;

use super::case::Case;
use crate::kubernetes::Component;
use crate::model::Wait;

impl<'a> Case<'a> {
    pub fn stage_name(&self, stage: usize) -> &'a str {
        &self.baseline.stages[stage].name
    }

    /// The stage's name with the baseline's `components` applied. Waivers and deadlines use the plain name.
    pub fn stage_title(&self, stage: usize) -> &str {
        &self.titles[stage]
    }

    /// What a sentence calls a stage. A stage that is named after only one of its components gets the others
    /// too, as in `MetalLB + Ceph CSI`, so that a delay or a loss is not blamed on the wrong one.
    pub fn stage_in_words(&self, stage: usize) -> String {
        let title = self.stage_title(stage);
        let timed = self.baseline.stages[stage].lists.entries().filter(|entry| entry.kind.is_timed());
        let own = timed.filter_map(|entry| self.components().component_of(entry.kind, entry.subject));
        let (named, others): (Vec<_>, Vec<_>) = own.partition(|component| component.name() == title);
        if named.is_empty() {
            return title.to_owned();
        }
        let (first_few, more) = Component::first_few(named.into_iter().chain(others));
        let more = (more > 0).then(|| format!("{more} more"));
        first_few.iter().map(Component::to_string).chain(more).join(" + ")
    }

    /// What a stage's time is the wait for: from whatever came last before the stage, until the stage's end.
    pub fn wait(&self, stage: usize) -> Wait {
        let (aligned, from) = (&self.aligned, self.aligned.begins(stage));
        if stage == 0 {
            return Wait::UntilServing;
        }
        let ends_then =
            |other: &usize| *other != stage && aligned.spans[*other].is_some_and(|span| span.last.at == from);
        let listed = (0..aligned.spans.len()).rfind(ends_then).map(|other| self.stage_in_words(other));
        let unlisted = || {
            let extra = aligned.timed_extras().find(|extra| extra.at == from)?;
            Some(self.components().component_of(extra.kind, &extra.subject)?.to_string())
        };
        let before = listed.or_else(unlisted).unwrap_or_else(|| self.stage_in_words(stage - 1));
        Wait::Between(before, self.stage_in_words(stage))
    }
}
