//! A history as a web page: a strip of verdicts, and under it a chart for each finding, on the same axis.

use std::ops::Range;
use std::time::Duration;

use itertools::Itertools;
use maud::{Markup, html};

use super::{details, heading, notes, outcome};
use crate::compare::Verdict;
use crate::model::{Severity, words};
use crate::render::html::{badge, page, tick_label, tick_step};
use crate::render::label::Label;
use crate::render::plain;
use crate::series::{Picture, Trend, TrendFinding, TrendRun};

/// With more runs, each cell of the strip stands for several, and a chart draws only some.
const MOST_CELLS: usize = 400;
const MOST_CHARTS: usize = 200;
const DATES: usize = 6;

pub(super) fn render(trend: &Trend) -> String {
    let ((label, outcome), runs) = (outcome(trend), &trend.runs[..]);
    let whole = runs
        .iter()
        .enumerate()
        .filter_map(|(index, run)| Some((index, run.took?.as_secs_f64())))
        .collect_vec();
    page(
        label,
        &format!("Trend of {}", heading(trend)),
        html! {
            p.quiet { (plain(&outcome)) }
            @for error in &trend.errors { p { (badge(Label::for_severity(Severity::Error))) " " (plain(error)) } }
            h2 { "Verdicts" }
            (verdicts(runs))
            (dates(runs))
            h2 { "Findings" }
            @if trend.findings.is_empty() { p { "None." } }
            @for finding in trend.findings.iter().take(MOST_CHARTS) { (article(finding, runs)) }
            @if trend.findings.len() > MOST_CHARTS { p { "And " (trend.findings.len() - MOST_CHARTS) " more, which the JSON report has." } }
            @if whole.len() > 1 { h2 { "The whole bring-up" } (times(&whole, &[], runs)) (dates(runs)) }
            @for note in notes(trend) { p.quiet { (plain(&note)) } }
        },
    )
}

fn article(finding: &TrendFinding, runs: &[TrendRun]) -> Markup {
    html! {
        article {
            h3 { (badge(Label::for_severity(finding.severity))) " " (plain(&finding.summary)) }
            @for line in details(finding) { p { (plain(&line)) } }
            @match &finding.picture {
                Picture::Times { measured, fitted } => { (times(measured, fitted, runs)) (dates(runs)) }
                Picture::Bad(blocks) => (marks(blocks, "bad", runs)),
                Picture::New(blocks) => (marks(blocks, "new", runs)),
            }
        }
    }
}

fn name(run: &TrendRun) -> String {
    plain(&run.began.iter().map(ToString::to_string).chain([run.name.clone()]).join(", "))
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", part * 100.0 / whole)
}

/// A failure is taller too, so that colour is not the only sign.
fn verdicts(runs: &[TrendRun]) -> Markup {
    let worst = Picture::cells(runs.len(), MOST_CELLS)
        .filter_map(|cell| runs[cell].iter().max_by_key(|run| run.verdict));
    let class = |run: &TrendRun| match run.verdict {
        Verdict::Pass => "good",
        Verdict::Warn => "doubtful",
        Verdict::Fail => "bad",
    };
    html! {
        div.strip {
            @for run in worst {
                span.(class(run)) title={ (Label::from(run.verdict)) " " (name(run)) @if let Some(cause) = &run.cause { ": " (plain(cause)) } } {}
            }
        }
    }
}

fn marks(blocks: &[Range<usize>], class: &str, runs: &[TrendRun]) -> Markup {
    html! {
        div.strip {
            @for cell in Picture::cells(runs.len(), MOST_CELLS) {
                @match Picture::first_marked(blocks, &cell) {
                    Some(run) => span.(class) title=(name(&runs[run])) {},
                    None => span {},
                }
            }
        }
    }
}

fn dates(runs: &[TrendRun]) -> Markup {
    let labelled = (0..DATES).map(|label| label * runs.len() / DATES).dedup();
    html! {
        div.dates {
            @for (index, run) in labelled.filter_map(|index| Some((index, runs.get(index)?))) {
                span style={ "left:" (percent(index as f64, runs.len() as f64)) } {
                    (run.began.map_or_else(|| format!("run {}", index + 1), |began| began.day()))
                }
            }
        }
    }
}

/// A dot for each run, above an axis that begins at zero.
fn times(measured: &[(usize, f64)], fitted: &[(usize, f64)], runs: &[TrendRun]) -> Markup {
    let longest = measured.iter().chain(fitted).map(|(_, seconds)| *seconds).fold(1.0, f64::max);
    let step = tick_step(longest.ceil() as u64, 4);
    let ticks = (longest / step as f64).ceil() as u64;
    let top = (step * ticks) as f64;
    let x = |run: usize| percent(run as f64 + 0.5, runs.len() as f64);
    let y = |seconds: f64| percent(top - seconds, top);
    html! {
        svg.plot role="img" aria-label="The time in each run" {
            @for seconds in (0..=ticks).map(|tick| tick * step) {
                line.rule x1="0" x2="100%" y1=(y(seconds as f64)) y2=(y(seconds as f64)) {}
                text x="-6" y=(y(seconds as f64)) { (tick_label(seconds, step)) }
            }
            @for (from, to) in fitted.iter().tuple_windows() {
                line.fit x1=(x(from.0)) y1=(y(from.1)) x2=(x(to.0)) y2=(y(to.1)) {}
            }
            @for &(run, seconds) in measured.iter().step_by(measured.len().div_ceil(MOST_CELLS).max(1)) {
                circle cx=(x(run)) cy=(y(seconds)) r="3" {
                    title { (words::time(Duration::from_secs_f64(seconds))) ", " (name(&runs[run])) }
                }
            }
        }
    }
}
