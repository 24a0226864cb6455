//! Accepts milestones that were added, removed or renamed.

use itertools::Itertools;

use super::Acceptor;
use crate::baseline::{Entry, Stage};
use crate::kubernetes::{Release, resource_group};
use crate::learn::fresh::stages::stage_of_each_group;
use crate::model::generated::generalise;
use crate::model::{Count, Kind, Milestone};

impl Acceptor<'_> {
    /// Whether every run has this milestone, so that the baseline may require it.
    fn is_in_all(&self, kind: Kind, subject: &str) -> bool {
        !self.options.is_optional && self.accepted.count(kind, subject) == self.accepted.runs.len()
    }

    /// Whether some run has this milestone, so that the baseline must still allow it.
    fn is_in_any(&self, kind: Kind, subject: &str) -> bool {
        self.options.is_optional || self.accepted.count(kind, subject) > 0
    }

    /// Replaces the baseline's version, or in a list the one of the same minor release. `--optional` adds it
    /// instead.
    pub(super) fn accept_version(&mut self, new: &str) {
        let series = |version: &str| Release::parse(version).map(Release::series);
        let (is_optional, versions) = (self.options.is_optional, &mut self.baseline.kubernetes.0);
        let is_list = versions.len() > 1;
        versions.retain(|old| is_optional || (is_list && series(old) != series(new)));
        versions.push(new.to_owned());
    }

    pub(super) fn entry<'m>(&self, milestone: &'m Milestone) -> Entry<'m> {
        let has_counts = self.run.has_counts() && self.scope.covers(Kind::Service);
        Entry {
            kind: milestone.kind,
            subject: &milestone.subject,
            count: if has_counts { Count::exactly(milestone.count) } else { Count::ANY },
        }
    }

    pub(super) fn accept_plugin(&mut self, plugin: &str) {
        let is_required = self.is_in_all(Kind::Admission, plugin);
        for (name, chain) in self.baseline.admission.chains_mut() {
            chain.retain(|listed| listed != plugin);
            let loaded = self
                .run
                .milestones_of(Kind::Admission)
                .find(|chain| chain.subject == name)
                .map_or(&[][..], Milestone::values);
            if let Some(at) = loaded.iter().position(|own| own == plugin).filter(|_| is_required) {
                let previous = loaded[..at]
                    .iter()
                    .rev()
                    .find_map(|earlier| chain.iter().position(|listed| listed == earlier));
                chain.insert(previous.map_or(0, |at| at + 1), plugin.to_owned());
            }
        }
        if !is_required && self.is_in_any(Kind::Admission, plugin) {
            self.baseline.optional.lists.insert(Entry::new(Kind::Admission, plugin));
        }
    }

    pub(super) fn accept_address(&mut self, subject: &str) {
        let addresses =
            self.accepted.runs.iter().filter_map(|run| run.find(Kind::Service, subject)?.values().first());
        match addresses.dedup().exactly_one() {
            Ok(address) => self.baseline.addresses.insert(subject.to_owned(), address.clone()),
            Err(_) => self.baseline.addresses.remove(subject),
        };
    }

    pub(super) fn remove(&mut self, kind: Kind, subject: &str) {
        let was_listed = self.baseline.stages.iter_mut().any(|stage| stage.lists.remove(kind, subject));
        if was_listed && self.is_in_any(kind, subject) {
            self.baseline.optional.lists.insert(Entry::new(kind, subject));
        } else if kind == Kind::Service {
            self.baseline.addresses.remove(subject);
        }
    }

    pub(super) fn rename(&mut self, kind: Kind, subject: &str, to: &str, is_generated: bool) {
        let Some(new) = self.indexed.find(kind, to) else { return };
        let pattern = generalise(&new.subject).filter(|_| is_generated);
        let entry = Entry { subject: pattern.as_ref().unwrap_or(&new.subject), ..self.entry(new) };
        let has_old_name = |stage: &Stage| stage.lists.entries().any(|listed| listed.subject == subject);
        let Some(stage) = self.baseline.stages.iter().position(has_old_name) else { return };
        if let Some(address) =
            self.baseline.addresses.get(subject).filter(|address| new.values().contains(address)).cloned()
        {
            self.baseline.addresses.insert(new.subject.clone(), address);
        }
        if is_generated {
            self.baseline.stages[stage].lists.remove(kind, subject);
        } else {
            self.remove(kind, subject);
        }
        match self.is_in_all(kind, entry.subject) {
            true => self.baseline.stages[stage].lists.insert(entry),
            false => self.baseline.optional.lists.insert(entry),
        }
    }

    pub(super) fn widen_count(&mut self, subject: &str, found: u64) {
        for stage in
            self.baseline.stages.iter_mut().filter(|stage| stage.lists.get(Kind::Crd, subject).is_some())
        {
            stage.lists.insert(Entry { kind: Kind::Crd, subject, count: Count::exactly(found) });
        }
    }

    /// Each addition has its kind, its subject and whether its row was only info. An addition that was only info
    /// becomes optional.
    pub(super) fn add(&mut self, added: &[(Kind, &str, bool)]) {
        let mut required = Vec::new();
        for &(kind, subject, is_info) in added {
            let Some(milestone) = self.indexed.find(kind, subject) else { continue };
            let pattern = generalise(subject).filter(|pattern| {
                kind == Kind::Service
                    && self.accepted.count(kind, pattern) > self.accepted.count(kind, subject)
            });
            let subject = pattern.unwrap_or_else(|| subject.to_owned());
            if is_info || !self.is_in_all(kind, &subject) {
                self.baseline.optional.lists.insert(Entry::new(kind, &subject));
            } else {
                required.push(Milestone { subject, ..milestone.clone() });
            }
        }
        required.sort_by_key(|milestone| milestone.at);
        self.add_to_stages(&required.iter().filter(|milestone| milestone.kind.is_timed()).collect_vec());
        let stages = stage_of_each_group(&self.baseline.stages);
        for milestone in required.iter().filter(|milestone| !milestone.kind.is_timed()) {
            // A resource is listed in the stage that installs its group, and a built-in API in the first stage.
            let installing =
                stages.get(resource_group(&milestone.subject)).filter(|_| milestone.kind == Kind::Resource);
            let entry = self.entry(milestone);
            self.baseline.stages[installing.copied().unwrap_or(0)].lists.insert(entry);
        }
    }
}
