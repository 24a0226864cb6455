//! Lists the problems that healthy runs had as known, each with how often it was logged.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Learner;
use crate::baseline::KnownProblem;
use crate::fitness::lasts_to_the_end;
use crate::model::{Count, Problem, ProblemKind, Run, words};

impl<'a> Learner<'a> {
    pub(super) fn problems(&mut self, includes_lasting: bool) {
        let key = |problem: &&'a Problem| {
            let class = (problem.kind != ProblemKind::Other).then_some(problem.class);
            (problem.kind, &problem.subject, problem.callee, problem.failing, class)
        };
        let problems_in = |&run: &&'a Run| {
            run.problems.iter().filter(move |problem| includes_lasting || !lasts_to_the_end(run, problem))
        };
        let all = self.runs.iter().flat_map(problems_in).sorted_by_key(key);
        // The problems of one outage share a note: all those with storage, and any others with one cause.
        let mut excused = BTreeMap::<_, (Vec<String>, &str, Vec<&String>)>::new();
        for (_, same) in &all.chunk_by(key) {
            let same = same.collect_vec();
            let Some(mut known) = KnownProblem::excusing(same[0]) else { continue };
            let absences = (same.len() < self.runs.len()).then_some(0);
            known.times = same
                .iter()
                .map(|problem| problem.count)
                .chain(absences)
                .map(Count::exactly)
                .fold(known.times, Count::union);
            if same.len() < self.runs.len() || same.iter().any(|problem| problem.persists()) {
                let having = self
                    .runs
                    .iter()
                    .filter(|run| run.problems.iter().any(|problem| known.describes(problem)))
                    .map(|run| &run.name);
                let Problem { kind, cause, masked_cause, .. } = same[0];
                let is_storage = matches!(kind, ProblemKind::Etcd | ProblemKind::Storage);
                let outage = (!is_storage).then_some((*kind, masked_cause));
                let (selectors, _, runs) = excused.entry(outage).or_insert((Vec::new(), cause, Vec::new()));
                selectors.push(known.selector().to_string());
                runs.extend(having);
            }
            self.baseline.known_problems.push(known);
        }
        self.notes.extend(excused.into_values().map(|(selectors, cause, runs)| {
            let (what, runs) =
                (words::some(selectors.iter().dedup(), 3), words::some(runs.iter().sorted().dedup(), 3));
            format!("excused from now on: {what} ({cause}), seen in {runs}")
        }));
    }
}
