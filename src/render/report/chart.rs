//! The HTML report's picture of a bring-up: stages on a time axis, with problems marked at their times.

mod phases;

use std::collections::HashSet;
use std::time::Duration;

use itertools::Itertools;
use maud::{Markup, html};

use super::timing;
use crate::compare::{Incident, Install, Readiness, RunReport, StageReport, StageState};
use crate::model::{Change, words};
use crate::render::html::{tick_label, tick_step};
use crate::render::plain;
use crate::series::{Speed, StageTiming};

const MOST_TICKS: u64 = 8;
const MOST_INSTALLS: usize = 200;
const MOST_INCIDENTS: usize = 8;

/// A stage where it is drawn.
struct Bar<'a> {
    stage: &'a StageReport,
    from: Duration,
    to: Duration,
    is_slow: bool,
}

impl Bar<'_> {
    fn class(&self) -> &'static str {
        match self.stage.state {
            StageState::Complete if self.is_slow => "slow",
            StageState::Complete => "complete",
            StageState::Partial => "partial",
            StageState::Missing => "missing",
            StageState::Unjudged => "unjudged",
            StageState::Unexpected => "unexpected",
        }
    }

    /// The state in words, so that colour is never the only sign.
    fn caption(&self) -> String {
        let took = self.stage.took.map_or_else(|| "not shown".to_owned(), words::time);
        match self.stage.state {
            StageState::Complete if self.is_slow => format!("{took}, slow"),
            StageState::Unexpected => format!("new at {}", words::offset(self.from)),
            StageState::Missing => "missing".to_owned(),
            StageState::Partial => format!("{took} (partly)"),
            _ => took,
        }
    }
}

/// A stage that did not happen is drawn where it was due, after any other such.
fn bars(run: &RunReport) -> Vec<Bar<'_>> {
    let findings = run.deviations.iter().flat_map(|deviation| &deviation.findings);
    let slow: HashSet<usize> = findings
        .filter(|finding| matches!(finding.change, Change::Slow { .. }))
        .filter_map(|slow| slow.stage)
        .collect();
    let mut cursor = Duration::ZERO;
    let bars = run.stages.iter().enumerate().map(|(index, stage)| {
        let from = if stage.took.is_some() { stage.from } else { stage.from.max(cursor) };
        cursor = from + stage.took.or(stage.takes.map(|takes| takes.max)).unwrap_or_default();
        Bar { stage, from, to: cursor, is_slow: slow.contains(&index) }
    });
    bars.sorted_by_key(|bar| bar.from).collect()
}

fn end(install: &Install) -> Duration {
    match install.readiness {
        Readiness::At(ready) => ready.max(install.at),
        Readiness::Never | Readiness::Incomplete | Readiness::Unknown => install.at,
    }
}

#[derive(Clone, Copy)]
struct Axis {
    step: u64,
    ticks: u64,
}

impl Axis {
    /// The axis spans the bring-up and what follows closely, not the idle days after.
    fn for_run(run: &RunReport) -> Self {
        let reach =
            |bar: Bar<'_>| bar.to.max(bar.from + bar.stage.takes.map(|takes| takes.max).unwrap_or_default());
        let staged =
            bars(run).into_iter().map(reach).chain(run.installs.iter().map(end)).max().unwrap_or_default();
        let marks = run.incidents.iter().flat_map(|incident| &incident.sightings).map(|mark| mark.at);
        Self::spanning(
            marks.filter(|&at| at <= (staged * 3).max(Duration::from_secs(120))).fold(staged, Duration::max),
        )
    }

    fn spanning(time: Duration) -> Self {
        let seconds = time.as_secs() + 1;
        let step = tick_step(seconds, MOST_TICKS);
        Self { step, ticks: seconds.div_ceil(step) }
    }

    fn percent(self, time: Duration) -> f64 {
        (time.as_secs_f64() * 100.0 / (self.step * self.ticks) as f64).min(100.0)
    }

    fn span(self, from: Duration, to: Duration) -> String {
        format!("left:{:.2}%;width:{:.2}%", self.percent(from), self.percent(to) - self.percent(from))
    }

    fn chart(self, rows: Markup) -> Markup {
        html! {
            div.chart style={ "--ticks:" (self.ticks) } {
                div {}
                div.axis { @for tick in 0..self.ticks { span { (tick_label(tick * self.step, self.step)) } } }
                div {}
                (rows)
            }
        }
    }

    fn range(self, bar: &Bar<'_>) -> Markup {
        html! {
            @if let Some(takes) = bar.stage.takes {
                span.usual style=(self.span(bar.from, bar.from + takes.min)) {}
                span.range style=(self.span(bar.from + takes.min, bar.from + takes.max)) title={ "learned: " (takes) } {}
            }
        }
    }

    fn bar(self, bar: &Bar<'_>) -> Markup {
        html! { span.bar.(bar.class()) style=(self.span(bar.from, bar.to)) title={ (plain(&bar.stage.name)) ": " (bar.caption()) } {} }
    }

    /// A line from when it was installed to when it was ready, or to the axis' end.
    fn install(self, install: &Install) -> Markup {
        let (class, to, state) = match install.readiness {
            Readiness::At(ready) => ("ready", end(install), format!(", ready at {}", words::offset(ready))),
            Readiness::Never => ("missing", Duration::MAX, ", not ready".to_owned()),
            Readiness::Incomplete => ("missing", Duration::MAX, ", partly missing".to_owned()),
            Readiness::Unknown => ("complete", install.at, String::new()),
        };
        html! {
            div.name title=(plain(&install.component)) { (plain(&install.component)) }
            div.track { span.install.(class) style=(self.span(install.at, to)) {} }
            div.caption.(class) { (words::offset(install.at)) (state) }
            @for (startup, is_on_chain) in &install.startups { (phases::row(self, startup, *is_on_chain)) }
        }
    }

    fn marks(self, incident: &Incident) -> Markup {
        let (class, sign, what) = match incident.problem.as_deref() {
            Some(problem) if incident.is_known => ("quiet", "△", problem),
            Some(problem) => ("problem", "▲", problem),
            None => ("request", "◆", "slow request"),
        };
        let marks = incident.sightings.iter().unique_by(|mark| (self.percent(mark.at) * 2.0) as u32);
        html! {
            @for mark in marks {
                span.mark.(class) style={ "left:" (format!("{:.2}", self.percent(mark.at))) "%" } title={ (words::offset(mark.at)) " " (plain(what)) } { (sign) }
            }
        }
    }
}

pub(super) fn stages(run: &RunReport) -> Markup {
    let axis = Axis::for_run(run);
    axis.chart(html! {
        @for bar in bars(run) {
            div.name title=(plain(&bar.stage.name)) { (plain(&bar.stage.name)) }
            div.track { (axis.range(&bar)) (axis.bar(&bar)) }
            div.caption.(bar.class()) { (bar.caption()) @if let Some(takes) = bar.stage.takes { " " span.quiet { "(" (takes) ")" } } }
        }
        @if !run.installs.is_empty() { div.part.quiet { "Components, from installed to ready" } }
        @for install in run.installs.iter().take(MOST_INSTALLS) { (axis.install(install)) }
        (phases::legend(&run.installs))
        @for incident in run.incidents.iter().sorted_by_key(|incident| incident.problem.is_some()).take(MOST_INCIDENTS) {
            @let name = plain(incident.problem.as_deref().unwrap_or("slow requests"));
            div.name.quiet title=(name) { (name) }
            div.track { (axis.marks(incident)) }
            div.caption.quiet { (words::count(incident.sightings.iter().map(|mark| mark.count).sum::<u64>(), "time")) }
        }
    })
}

/// Two bars for each stage, each with a line from its quickest run to its slowest.
pub(super) fn sides(rows: &[StageTiming]) -> Markup {
    let (whole, stages): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.is_whole());
    let chart = |rows: Vec<&StageTiming>| {
        let axis = Axis::spanning(
            rows.iter().flat_map(|row| row.ranges).map(|range| range.max).max().unwrap_or_default(),
        );
        axis.chart(html! {
            @for row in rows {
                @let class = match row.verdict { Speed::Slower => "slow", Speed::Faster => "faster", Speed::Same => "complete" };
                div.name title=(plain(&row.wait.to_string())) { (plain(&row.stage)) }
                div.pair {
                    @for ((side, class, time), range) in [("old", "old", row.old), ("new", class, row.new)].into_iter().zip(row.ranges) {
                        div.track {
                            span.bar.(class) style=(axis.span(Duration::ZERO, time)) {}
                            @if range.min < range.max { span.whisker style=(axis.span(range.min, range.max)) title=(range) {} }
                            span.label style=(axis.span(range.max.max(time), range.max.max(time))) { (side) " " (words::time(time)) }
                        }
                    }
                }
                div.caption.(class).quiet[row.verdict == Speed::Same] {
                    (timing::change(row)) @if let Some(runs) = timing::runs(row) { ", in " (runs) }
                    @if row.verdict != Speed::Same { br; span.quiet { (plain(&row.cause())) } }
                }
            }
        })
    };
    html! { div.sides { (chart(stages)) @if !whole.is_empty() { (chart(whole)) } } }
}

pub(super) fn legend() -> Markup {
    let bars = [
        ("complete", "as expected"),
        ("slow", "slow"),
        ("partial", "partly there"),
        ("missing", "missing"),
        ("unexpected", "not in the baseline"),
    ];
    html! {
        p.legend {
            span { span.key.range {} "learned range of its end" }
            @for (class, meaning) in bars { span { span.key.bar.(class) {} (meaning) } }
            span { span.problem { "▲ " } "problem" }
            span { "△ known problem" }
            span { span.request { "◆ " } "slow request" }
        }
    }
}
