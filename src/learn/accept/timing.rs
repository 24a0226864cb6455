//! Accepts new stages, and changes to the order and times of stages.

use std::time::Duration;

use itertools::Itertools;

use super::Acceptor;
use crate::baseline::Stage;
use crate::learn::fresh::stages::{stage_name, stage_names};
use crate::model::thresholds::{REACTION, STAGE_GAP};
use crate::model::{Change, Components, Kind, Milestone, Takes, UsualStartup};

impl Acceptor<'_> {
    /// The times of a stage's first and last milestone in this run.
    fn span(&self, index: usize) -> Option<(Duration, Duration)> {
        let timed = self.baseline.stages[index].lists.entries().filter(|entry| entry.kind.is_timed());
        let times = timed.filter_map(|entry| Some(self.indexed.find(entry.kind, entry.subject)?.at));
        times.chain(self.run.served_at().filter(|_| index == 0)).minmax().into_option()
    }

    /// Groups the new milestones by install. Each group goes into the stage that it overlaps in time, or into a
    /// new stage.
    pub(super) fn add_to_stages(&mut self, added: &[&Milestone]) {
        let mut components = Components::from_runs([self.run]);
        self.baseline.name_components(&mut components);
        let mut spans = (0..self.baseline.stages.len()).map(|index| self.span(index)).collect_vec();
        for install in added.chunk_by(|a, b| components.is_one_install(a, b)) {
            let (first, last) = (install[0].at, install[install.len() - 1].at);
            let entries = install.iter().map(|milestone| self.entry(milestone)).collect_vec();
            let overlaps = |span: &Option<(Duration, Duration)>| {
                span.is_some_and(|(from, to)| first < to + STAGE_GAP && from < last + STAGE_GAP)
            };
            let index = spans.iter().skip(1).position(overlaps).map(|at| at + 1).unwrap_or_else(|| {
                let ends =
                    spans.iter().enumerate().filter_map(|(index, span)| Some((index, span.as_ref()?.1)));
                let (before, ended) = ends.rev().find(|(_, end)| *end <= first).unwrap_or_default();
                let stage = Stage {
                    name: stage_name(&entries, &self.baseline.stages, &components),
                    takes: Some(Takes::single(last - ended)),
                    learned_from: Some(1),
                    ..Stage::default()
                };
                self.baseline.stages.insert(before + 1, stage);
                spans.insert(before + 1, None);
                before + 1
            });
            spans[index] =
                Some(spans[index].map_or((first, last), |(from, to)| (from.min(first), to.max(last))));
            entries.into_iter().for_each(|entry| self.baseline.stages[index].lists.insert(entry));
        }
    }

    pub(super) fn widen_time(&mut self, name: &str, took: Duration) {
        if let Some(stage) = self.baseline.stages.iter_mut().find(|stage| stage.name == name) {
            stage.takes = stage.takes.map(|takes| takes.union(Takes::around(took)));
        }
        let findings = self.report.deviations.iter().flat_map(|row| &row.findings);
        for finding in findings.filter(|finding| finding.subject() == name) {
            if let Change::Slow { from, took, .. } = finding.change {
                self.widen_startups(from, from + took + REACTION);
            }
        }
    }

    /// Widens the usual times of every workload that was starting between `from` and `to`.
    fn widen_startups(&mut self, from: Duration, to: Duration) {
        for startup in self.run.startups.all.iter().filter(|it| it.created <= to && from <= it.ready) {
            let Some(usual) = self.baseline.startups.get_mut(&startup.name) else { continue };
            let own = UsualStartup::new(startup);
            usual.widen(&if startup.is_exact {
                own
            } else {
                UsualStartup { created: own.created, ..usual.clone() }
            });
        }
    }

    pub(super) fn widen_all_times(&mut self) {
        self.widen_startups(Duration::ZERO, Duration::MAX);
        let titles = self.baseline.stage_titles();
        for (stage, title) in self.baseline.stages.iter_mut().zip(titles) {
            let took =
                self.report.stages.iter().find(|timed| timed.name == title).and_then(|timed| timed.took);
            stage.takes =
                stage.takes.map(|takes| took.map_or(takes, |took| takes.union(Takes::around(took))));
        }
    }

    /// Moves a stage to where this run has it.
    pub(super) fn reorder(&mut self, name: &str) {
        let Some(from) =
            self.baseline.stages.iter().position(|stage| stage.name == name).filter(|&index| index > 0)
        else {
            return;
        };
        let Some((begins, _)) = self.span(from) else { return };
        let stage = self.baseline.stages.remove(from);
        let before = (0..self.baseline.stages.len())
            .rfind(|&index| self.span(index).is_some_and(|(first, _)| first <= begins));
        self.baseline.stages.insert(before.unwrap_or(0) + 1, stage);
    }

    /// Removes each stage that lost all its entries, unless a person named it. Its time is added to the next
    /// stage.
    pub(super) fn drop_emptied_stages(&mut self, before: &[Stage]) {
        if !self.baseline.stages.iter().skip(1).any(|stage| stage.lists.is_empty()) {
            return;
        }
        let mut components = Components::from_runs([self.run]);
        components.split_namespaces(
            before.iter().map(|stage| stage.lists.with_kind(Kind::Service).map(|entry| entry.subject)),
        );
        let is_removable = |stage: &Stage| {
            stage.lists.is_empty()
                && before.iter().any(|old| old.name == stage.name && has_learned_name(old, &components))
        };
        while let Some(index) = self.baseline.stages.iter().skip(1).position(is_removable) {
            let gone = self.baseline.stages.remove(index + 1);
            if let (Some(gone), Some(Some(next))) =
                (gone.takes, self.baseline.stages.get_mut(index + 1).map(|next| &mut next.takes))
            {
                next.max += gone.max;
            }
        }
    }
}

/// Whether `learn` could have given the stage its name, with or without what the run says of its components.
fn has_learned_name(stage: &Stage, components: &Components) -> bool {
    const MOST_NAMESAKES: usize = 12;
    let entries = stage.lists.entries().filter(|entry| entry.kind.is_timed()).collect_vec();
    [components, &Components::default()].into_iter().any(|components| {
        let firsts = entries.iter().unique_by(|entry| components.component_of(entry.kind, entry.subject));
        let mut names =
            firsts.flat_map(|&first| stage_names(first, &entries, components).take(MOST_NAMESAKES));
        names.any(|name| name == stage.name)
    })
}
