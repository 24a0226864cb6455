//! Describes in one sentence how a run differs from its group.

use schemars::JsonSchema;
use serde::Serialize;

use crate::compare::{Deviation, RunReport, Verdict};
use crate::kubernetes::title;
use crate::model::{Change, Components, Finding, Kind, Run, Severity, words};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Odd {
    pub run: String,
    pub verdict: Verdict,
    /// As `mtl-17: like 19 others, but lacks cert-manager`.
    pub summary: String,
}

impl Odd {
    pub(super) fn new(
        cluster: &str,
        others: usize,
        run: &Run,
        report: &RunReport,
        components: &Components,
    ) -> Self {
        let subjects = |row: &Deviation| match row.heads() {
            [only] => format!("{} {}", only.kind().map_or("", Kind::noun), only.subject()),
            heads => words::some(heads.iter().map(|head| head.subject()), 2),
        };
        let component = |row: &Deviation| {
            let title = title(
                row.heads().iter().filter_map(|head| components.component_of(head.kind()?, head.subject())),
            );
            if title.is_empty() { subjects(row) } else { title }
        };
        let is_all_gone = |gap: &Finding| {
            let own = gap.kind().and_then(|kind| components.component_of(kind, gap.subject()));
            let milestones = run.milestones.iter().map(|there| (there.kind, there.subject.clone()));
            let mut there =
                milestones.chain(run.objects.iter().map(|there| (there.kind(), there.id.subject())));
            own.is_some() && !there.any(|(kind, subject)| components.component_of(kind, &subject) == own)
        };
        let describe = |row: &Deviation| match (&row.heads()[0].change, row.heads()) {
            (Change::Missing, [first, ..]) if is_all_gone(first) => {
                format!("lacks {}", component(row))
            }
            (Change::Missing, [_] | [_, _]) => format!("lacks {}", subjects(row)),
            (Change::Missing, _) => format!("lacks {}", component(row)),
            (Change::Unexpected, [_]) => format!("also has {}", subjects(row)),
            (Change::Unexpected, _) => format!("also has {}", component(row)),
            _ => row.summary.clone(),
        };
        let differences = report.deviations.iter().filter(|row| row.severity > Severity::Info).map(describe);
        let summary =
            format!("{cluster}: like {}, but {}", words::count(others, "other"), words::some(differences, 3));
        Self { run: report.name.clone(), verdict: report.verdict, summary }
    }
}
