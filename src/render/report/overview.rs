//! The HTML report's view of many runs: what each was judged by, and why it did not pass.

use std::cmp::Reverse;
use std::time::Duration;

use itertools::Itertools;
use maud::{Markup, html};

use super::{chart, phrases};
use crate::compare::{RunReport, Verdict};
use crate::model::{Severity, words};
use crate::render::html::badge;
use crate::render::label::Label;
use crate::render::plain;
use crate::series::Group;

/// Runs that get a line and a picture, the worst first.
const MOST_RUNS: usize = 200;
/// More runs than this that passed are folded away.
const FEW: usize = 12;

fn worst_first(runs: &[RunReport]) -> Vec<&RunReport> {
    runs.iter().sorted_by_key(|run| Reverse(run.verdict)).take(MOST_RUNS).collect()
}

pub(super) fn groups(groups: &[Group]) -> Markup {
    html! {
        table.overview {
            tr { @for name in phrases::GROUP_HEADER { th { (name) } } }
            @for group in groups { tr { @for cell in phrases::group(group, MOST_RUNS) { td { (plain(&cell)) } } } }
        }
        @for group in groups { p { (plain(&phrases::members(group, usize::MAX))) } }
        @for odd in groups.iter().flat_map(|group| &group.odd).take(MOST_RUNS) {
            p { (badge(Label::from(odd.verdict))) " " (plain(&odd.summary)) }
        }
    }
}

pub(super) fn runs(all: &[RunReport]) -> Markup {
    let (shown, folder) = (worst_first(all), phrases::shared_folder(all));
    let passed = all.iter().filter(|run| run.verdict == Verdict::Pass).count();
    let folded_from =
        if passed > FEW { shown.partition_point(|run| run.verdict != Verdict::Pass) } else { shown.len() };
    let longest =
        shown.iter().filter_map(|run| run.took()).max().unwrap_or_default().max(Duration::from_secs(1));
    let table = |range: std::ops::Range<usize>| {
        html! {
            table.overview {
                tr { th { "Verdict" } th { "Run" } th { "Version" } th { "Baseline" } th { "Took" } th { "Cause" } }
                @for index in range { (line(shown[index], index, folder, longest)) }
            }
        }
    };
    html! {
        @if !folder.is_empty() { p.quiet { "In " (plain(folder)) } }
        @if folded_from > 0 { (table(0..folded_from)) }
        @if folded_from < shown.len() { details { summary { (words::count(passed, "run")) " passed" } (table(folded_from..shown.len())) } }
        @if all.len() > shown.len() { p { "And " (all.len() - shown.len()) " more, none worse than these." } }
    }
}

fn line(run: &RunReport, index: usize, folder: &str, longest: Duration) -> Markup {
    let causes = run.deviations.iter().filter(|row| row.severity > Severity::Info).map(|row| &row.summary);
    html! {
        tr {
            td { (badge(Label::from(run.verdict))) }
            td { a href={ "#run-" (index) } { (plain(&run.name[folder.len()..])) } }
            td { (plain(run.version.as_deref().unwrap_or_default())) }
            td { (plain(&run.against)) }
            td.took {
                @if let Some(took) = run.took() {
                    span.gauge { span.bar style={ "width:" (format!("{:.0}", took.div_duration_f64(longest) * 100.0)) "%" } {} }
                    (words::time(took))
                }
            }
            td { (plain(&words::some(causes, 2))) }
        }
    }
}

/// Where the overview's links lead.
pub(super) fn pictures(all: &[RunReport]) -> Markup {
    html! {
        (chart::legend())
        @for (index, run) in worst_first(all).into_iter().enumerate() {
            details {
                summary { (badge(Label::from(run.verdict))) " " (plain(&run.name)) " " span.quiet { (phrases::run_outcome(run)) } }
                div id={ "run-" (index) } { (chart::stages(run)) }
            }
        }
    }
}
