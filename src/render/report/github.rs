//! A report as GitHub Actions annotations, on the baseline's lines.

use itertools::Itertools;

use super::distinct::{DistinctDeviation, distinct};
use super::presentation::Presentation;
use super::{phrases, timing};
use crate::compare::Report;
use crate::model::{Severity, words};
use crate::render::escape::workflow_property;
use crate::render::github::{Annotation, commands};

const MOST: usize = 20;

pub(super) fn render(report: &Presentation<'_>) -> String {
    let mut annotations = distinct(report).iter().map(|shared| annotation(report, shared)).collect_vec();
    annotations.extend(report.groups.into_iter().flatten().map(|group| Annotation {
        severity: Severity::Info,
        properties: String::new(),
        title: "bootdiff group".to_owned(),
        lines: vec![phrases::group_sentence(group), phrases::members(group, usize::MAX)],
    }));
    annotations.extend(report.slowdowns().map(|row| Annotation {
        severity: row.severity,
        properties: String::new(),
        title: "bootdiff slower".to_owned(),
        lines: vec![timing::sentence(row)],
    }));
    commands(annotations, &report.errors, &phrases::notes(report), phrases::outcome(report))
}

fn annotation(
    report: &Report,
    DistinctDeviation { deviation, runs, .. }: &DistinctDeviation<'_>,
) -> Annotation {
    let file = (deviation.baseline_file.as_deref().or(report.baseline_file.as_deref()))
        .iter()
        .map(|file| format!("file={},", workflow_property(file.trim_start_matches("./"))))
        .join("");
    let line = deviation.baseline_line.iter().map(|line| format!("line={line},")).join("");
    // The line is in the first run. If that run has several files, the pointer names the one.
    let source = deviation.pointer.file.as_deref().unwrap_or(runs[0]);
    let place = phrases::place(&deviation.pointer, source);
    let names_the_only_run = place.is_some() && runs[..] == [source];
    let whose = (!names_the_only_run)
        .then(|| format!("in {}: {}", words::count(runs.len(), "run"), words::some(runs, MOST)));
    // The place comes early, because a long message loses its end.
    let lines = [deviation.summary.clone()]
        .into_iter()
        .chain(phrases::expected_and_found(deviation))
        .chain(place)
        .chain(whose)
        .chain(phrases::details(deviation, MOST))
        .chain(phrases::waiver_id(deviation));
    Annotation {
        severity: deviation.severity,
        properties: file + &line,
        title: format!("bootdiff {}", deviation.kind),
        lines: lines.collect(),
    }
}
