//! A run's milestones, problems and slow requests for a terminal.

use std::time::Duration;

use itertools::Itertools;

use super::grid::{Grid, GridRow};
use super::terminal::Style;
use crate::kubernetes::Release;
use crate::model::{Attribute, Evidence, Health, Kind, Milestone, Object, Place, Run, words};

const BAR: usize = 10;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub(crate) fn timeline(run: &Run, style: Style) -> String {
    let mut parts = vec![style.paragraph(&heading(run))];

    // Where the lines have their files' names, the bars must leave more room.
    let names_files = run.milestones.iter().any(|milestone| milestone.place.file.is_some());
    let is_narrow = style.table_width() < if names_files { 100 } else { 72 };
    if let Some(last) = run.milestones.last() {
        let row = |milestone: &Milestone| {
            let cells = [
                words::offset(milestone.at),
                if is_narrow { String::new() } else { bar(milestone.at, last.at) },
                // As a milestone, it is a whole chain of plugins.
                if milestone.kind == Kind::Admission { "admission" } else { milestone.kind.noun() }
                    .to_owned(),
                subject(milestone),
                line(&milestone.place),
            ];
            let plugins =
                (style.verbose && milestone.kind == Kind::Admission).then(|| milestone.values().join(", "));
            GridRow { details: plugins.into_iter().collect(), ..GridRow::new(cells) }
        };
        parts.push(
            Grid::new(&["At", "", "Milestone", "Subject", "Line"], 3, run.milestones.iter().map(row))
                .with_wide_columns(&[2, 4])
                .render(style),
        );
    }
    if !run.objects.is_empty() {
        parts.push(objects(run, style));
    }
    if !run.problems.is_empty() {
        let rows = run.problems.iter().map(|problem| {
            let (first, last) = (
                words::offset(problem.at),
                if is_narrow { String::new() } else { words::offset(problem.last) },
            );
            let cells = [
                &first,
                &last,
                &problem.kind.to_string(),
                &problem.subject,
                &problem.count.to_string(),
                &line(&problem.place),
            ];
            GridRow { details: vec![problem.cause.clone()], ..GridRow::new(cells) }
        });
        parts.push(
            Grid::new(&["First", "Last", "Problem", "Subject", "Times", "Line"], 3, rows)
                .with_wide_columns(&[5])
                .render(style),
        );
    }

    let slow = match run.slow_requests.count {
        0 if run.release().is_none_or(Release::logs_traces) => "No slow requests.".to_owned(),
        0 => "Slow requests: unknown, since from 1.31 they are logged only at -v=2.".to_owned(),
        count => format!(
            "{}, the longest {}.",
            words::count(count, "slow request"),
            words::time(run.slow_requests.max)
        ),
    };
    parts.push(
        (run.evidence.contains(&Evidence::Log).then_some(slow).into_iter())
            .chain(run.notes.iter().map(|note| format!("Note: {note}.")))
            .map(|text| style.paragraph(&text))
            .collect(),
    );
    parts.join("\n")
}

fn heading(run: &Run) -> String {
    let has = |evidence| run.evidence.contains(&evidence);
    let has_times = has(Evidence::Log) || has(Evidence::Audit);
    let facts = [
        Some(run.version.as_deref().unwrap_or("version unknown").to_owned()),
        has(Evidence::Log).then(|| words::count(run.starts, "start")),
        (has_times && !run.from_start).then(|| "the beginning cut off".to_owned()),
        has_times.then(|| format!("through {}", words::offset(run.end))),
        (run.evidence != [Evidence::Log]).then(|| format!("from {}", run.evidence.iter().join(" + "))),
    ];
    format!("{}: {}", run.name, facts.iter().flatten().join(", "))
}

fn objects(run: &Run, style: Style) -> String {
    let row = |object: &Object| {
        let time = |time: Option<Duration>| time.map(words::offset).unwrap_or_default();
        let is_shown = |attribute| {
            style.verbose || !matches!(attribute, Attribute::Stored | Attribute::Scope | Attribute::Schema)
        };
        let attributes = object
            .fields
            .iter()
            .filter_map(|(field, value)| Some((field.attribute()?, value)))
            .filter(|(attribute, _)| is_shown(*attribute));
        let attributes = attributes.map(|(attribute, value)| match attribute {
            Attribute::Type | Attribute::Images | Attribute::Value => value.to_string(),
            _ => format!("{attribute} {value}"),
        });
        let cells = [
            time(object.at),
            time(object.ready_at),
            object.kind().noun().to_owned(),
            format!("{} {}", object.id.path(), attributes.format(", ")),
            line(&object.place),
        ];
        let trouble = object.health.iter().filter(|health| **health != Health::Ready);
        GridRow { details: trouble.map(ToString::to_string).collect(), ..GridRow::new(cells) }
    };
    Grid::new(&["Made", "Ready", "Object", "Subject", "Line"], 3, run.objects.iter().map(row))
        .with_wide_columns(&[4])
        .render(style)
}

fn subject(milestone: &Milestone) -> String {
    let detail = match (milestone.kind, milestone.count) {
        (Kind::Admission, _) => format!("({})", words::count(milestone.values().len(), "plugin")),
        (Kind::Crd, count @ 2..) => format!("×{count}"),
        _ => milestone.values().join(" "),
    };
    format!("{} {detail}", milestone.subject)
}

/// `audit.log:401`, or only the number if the run is one file.
pub(super) fn line(place: &Place) -> String {
    match place.file.as_deref().and_then(|file| file.rsplit('/').next()) {
        Some(file) => format!("{file}:{}", place.line),
        None => place.line.to_string(),
    }
}

fn bar(at: Duration, end: Duration) -> String {
    let eighths =
        (at.as_micros() * BAR as u128 * 8).checked_div(end.as_micros()).unwrap_or(0).max(1) as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}
