//! The critical chain, or one object's story, for a terminal.

use std::time::Duration;

use itertools::Itertools;

use super::grid::{Grid, GridRow};
use super::terminal::Style;
use super::timeline::line;
use crate::explain::{Explanation, PhaseStep, StartupStep, Step, Story};
use crate::model::{KUBERNETES, ObjectKind, words};

const MOST_OTHERS: usize = 6;
/// A phase beside the longest is listed from this length, and so is a warning.
const WORTH_LISTING: Duration = Duration::from_secs(5);

pub(crate) fn explanation(run: &Explanation, style: Style) -> String {
    let mut parts = Vec::new();
    if run.chain.is_empty() {
        parts.push(style.paragraph(&run.name));
    } else {
        parts.push(
            style.paragraph(&format!("{}: the critical chain, from the end back to the start", run.name)),
        );
        parts.push(table(chain(&run.chain, false, style), style));
    }
    if !run.others.is_empty() {
        let shown = if style.verbose { run.others.len() } else { MOST_OTHERS.min(run.others.len()) };
        let rest = run.others.len() - shown;
        let more = if rest > 0 { format!(" (-v lists {rest} more)") } else { String::new() };
        parts.push(style.paragraph(&format!("Beside the chain, the longest first{more}:")));
        parts.push(table(run.others[..shown].iter().map(|step| startup(step, "", style)).collect(), style));
    }
    parts.extend(run.objects.iter().flat_map(|object| story(object, style)));
    parts.extend(run.notes.iter().map(|note| style.paragraph(&format!("Note: {note}."))));
    parts.join("\n")
}

fn table(rows: Vec<GridRow>, style: Style) -> String {
    Grid::new(&["At", "What", "Took", "Usually"], 1, rows).render(style)
}

fn chain(steps: &[Step], is_continued: bool, style: Style) -> Vec<GridRow> {
    let row = |(index, step): (usize, &Step)| match step {
        Step::Startup(step) => startup(step, if index > 0 || is_continued { "after " } else { "" }, style),
        Step::Idle { from, to } => {
            let what = "after the installer was idle, or waited for something outside the cluster";
            GridRow::new([&words::offset(*to), what, &words::time(*to - *from), ""])
        }
    };
    steps.iter().enumerate().map(row).collect()
}

fn startup(step: &StartupStep, lead: &str, style: Style) -> GridRow {
    let is_named = step.component == KUBERNETES || step.id.path().contains(&step.component.to_lowercase());
    let component = if is_named { String::new() } else { format!("{}: ", step.component) };
    let state = if step.id.kind == ObjectKind::Job { "complete" } else { "ready" };
    let doubt = if step.at_the_latest { ", at the latest" } else { "" };
    let is_listed = |phase: &&PhaseStep| {
        style.verbose || (!step.at_the_latest && (phase.is_main || phase.took >= WORTH_LISTING))
    };
    let cells = [
        words::offset(step.ready),
        format!("{lead}{component}{} {state}{doubt}", step.id),
        words::time(step.took),
        step.usual.map(|usual| usual.to_string()).unwrap_or_default(),
    ];
    GridRow {
        details: step.phases.iter().filter(is_listed).map(|it| phase(it, style)).collect(),
        ..GridRow::new(cells)
    }
}

fn phase(phase: &PhaseStep, style: Style) -> String {
    let usual =
        phase.usual.map(|usual| format!(" (usually up to {})", words::time(usual))).unwrap_or_default();
    let warning = phase.warning.as_ref().filter(|_| style.verbose || phase.took >= WORTH_LISTING);
    let warning = warning.map(|warning| format!("; {warning}")).unwrap_or_default();
    format!("{} {}{usual}{warning}", words::time(phase.took), phase.summary)
}

fn story(story: &Story, style: Style) -> Vec<String> {
    let rows = story.moments.iter().map(|moment| {
        let pod = moment.pod.as_ref().map(|pod| format!("pod {pod}: ")).unwrap_or_default();
        let until = (moment.last > moment.at).then(|| format!(" (last at {})", words::offset(moment.last)));
        let what = format!("{pod}{}{}", moment.what, until.unwrap_or_default());
        GridRow::new([words::offset(moment.at), what, line(&moment.place)])
    });
    let mut parts = vec![
        style.paragraph(&story.id.to_string()),
        Grid::new(&["At", "What", "Line"], 1, rows).with_wide_columns(&[2]).render(style),
    ];
    if let Some(step) = &story.startup {
        let before = &story.after[..story.after.len().min(if style.verbose { usize::MAX } else { 2 })];
        let own = startup(step, "", Style { verbose: true, ..style });
        parts.push(table([own].into_iter().chain(chain(before, true, style)).collect_vec(), style));
    }
    parts
}
