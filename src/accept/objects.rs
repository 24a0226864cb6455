//! Accepting what exists at the end.

use itertools::Itertools;

use super::Acceptor;
use crate::baseline::{Attributes, Entry, Expected, generalise, matches};
use crate::model::{Attribute, Components, Finding, Kind, Object, ObjectChange, Run, Severity};

impl<'a> Acceptor<'a> {
    pub(super) fn object(&mut self, finding: &Finding, change: &ObjectChange, components: &Components) {
        let (Some(kind), subject) = (finding.kind(), finding.subject()) else { return };
        match change {
            ObjectChange::Missing(_) => self.remove_object(kind, subject),
            // The baseline has not looked there, so it cannot require what is there.
            ObjectChange::Unexpected if finding.severity == Severity::Info => {}
            ObjectChange::Unexpected => self.add_object(kind, subject, components),
            ObjectChange::Attribute { name, .. } => self.set_attribute(kind, subject, *name),
            ObjectChange::Count { .. } => self.set_attribute(kind, subject, Attribute::Count),
            ObjectChange::Idle => {
                if let Some(listed) = self.baseline.objects.attributes_mut(kind, subject) {
                    listed.0.remove(&Attribute::Ready);
                }
            }
            // That is for mending, or else for a person to excuse.
            ObjectChange::Health(_) => {}
        }
    }

    /// The object as each run has it, and whether some run that would show it does not.
    fn in_runs(&self, kind: Kind, subject: &str) -> (Vec<&'a Object>, bool) {
        let find = |run: &'a Run| {
            run.object(kind, subject)
                .or_else(|| run.objects.iter().find(|it| it.kind == kind && matches(subject, &it.subject)))
        };
        let runs = || self.sample.runs.iter().map(|own| own.run);
        let objects = runs().filter_map(find).collect_vec();
        let workload = objects.first().and_then(|object| object.workload);
        (objects, runs().any(|run| find(run).is_none() && run.sight.shows(kind, workload, subject)))
    }

    fn remove_object(&mut self, kind: Kind, subject: &str) {
        if self.baseline.objects.get(kind, subject).is_none() {
            return;
        }
        self.baseline.objects.retain(|listed| (listed.kind, listed.subject) != (kind, subject));
        if self.options.is_optional || !self.in_runs(kind, subject).0.is_empty() {
            self.baseline.optional.lists.insert(Entry::new(kind, subject));
        }
    }

    fn add_object(&mut self, kind: Kind, subject: &str, components: &Components) {
        let component = &components.name_of(kind, subject);
        let is_in_more =
            |pattern: &String| self.in_runs(kind, pattern).0.len() > self.in_runs(kind, subject).0.len();
        let subject = &generalise(subject).filter(is_in_more).unwrap_or_else(|| subject.to_owned());
        match self.in_runs(kind, subject) {
            (objects, _) if objects.is_empty() => {}
            (_, is_lacked) if is_lacked || self.options.is_optional => {
                self.baseline.optional.lists.insert(Entry::new(kind, subject))
            }
            (objects, _) => self.baseline.objects.insert(Expected {
                component,
                kind,
                subject,
                attributes: &Attributes::common_to(&objects),
            }),
        }
    }

    fn set_attribute(&mut self, kind: Kind, subject: &str, name: Attribute) {
        let mut objects = self.in_runs(kind, subject).0;
        objects.retain(|object| object.attributes.contains_key(&name));
        let Some(listed) =
            self.baseline.objects.attributes_mut(kind, subject).filter(|_| !objects.is_empty())
        else {
            return;
        };
        match Attributes::common_to(&objects).0.remove(&name) {
            Some(value) => listed.0.insert(name, value),
            None => listed.0.remove(&name),
        };
    }
}
