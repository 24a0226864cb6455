//! A report as a web page.

use maud::{Markup, html};

use super::distinct::{DistinctDeviation, distinct};
use super::presentation::Presentation;
use super::{chart, items, overview, phrases};
use crate::compare::Pointer;
use crate::model::Severity;
use crate::render::html::{badge, page};
use crate::render::label::Label;
use crate::render::plain;

const MOST_NAMES: usize = 200;
const MOST_ITEMS: usize = 500;

pub(super) fn render(report: &Presentation<'_>) -> String {
    let ((label, outcome), heading) = (phrases::outcome(report), phrases::heading(report));
    let shared = distinct(report);
    let is_fleet = report.runs.len() > 1;
    let body = html! {
        p.quiet { (plain(&outcome)) }
        @for error in &report.errors { p { (badge(Label::for_severity(Severity::Error))) " " (plain(error)) } }
        @if let Some(groups) = report.groups { h2 { "Groups" } (overview::groups(groups)) }
        h2 { "Deviations" }
        @if shared.is_empty() { p { "None." } }
        @for shared in &shared { (deviation(shared, is_fleet.then(|| phrases::shared_folder(&report.runs)))) }
        @if let Some(rows) = report.timing.filter(|rows| !rows.is_empty()) { h2 { "Times" } (chart::sides(rows)) }
        @match &report.runs[..] {
            [] => {}
            [run] => { h2 { "Bring-up" } (chart::stages(run)) (chart::legend()) }
            runs => { h2 { "Runs" } (overview::runs(runs)) details { summary { "Each run's stages" } (overview::pictures(runs)) } }
        }
        @for note in phrases::notes(report) { p.quiet { (plain(&note)) } }
    };
    page(label, &heading, body)
}

/// `folder` is given for a fleet, whose rows name their runs.
fn deviation(shared: &DistinctDeviation<'_>, folder: Option<&str>) -> Markup {
    let deviation = &*shared.deviation;
    html! {
        article {
            h3 { (badge(Label::for_severity(deviation.severity))) " " span.quiet { (deviation.kind) } " " (plain(&deviation.summary)) }
            @if let Some(versus) = phrases::expected_and_found(deviation) { p { (plain(&versus)) } }
            @if let Some(folder) = folder { p { (plain(&shared.runs_in_words(folder, MOST_NAMES))) } }
            @for evidence in &deviation.evidence { p { (plain(evidence)) } }
            @if let Some(reason) = &deviation.waived { p { b { "Waived: " } (plain(reason)) } }
            @if let Some(advice) = &deviation.advice { p { b { "Advice: " } (plain(advice)) } }
            table {
                @for item in deviation.items.iter().take(MOST_ITEMS) {
                    tr {
                        td.quiet { (items::label(deviation, item)) }
                        td { (plain(&items::text(item))) }
                    }
                    (quote(&item.pointer))
                }
                @if deviation.pointer.is_before && deviation.pointer.line.is_some() {
                    tr { td.quiet { "due" } td {} }
                    (quote(&deviation.pointer))
                }
            }
            @if deviation.items.len() > MOST_ITEMS { p.quiet { "And " (deviation.items.len() - MOST_ITEMS) " more." } }
        }
    }
}

/// A row of its own, so that a long record has the page's full width.
fn quote(pointer: &Pointer) -> Markup {
    html! {
        @if pointer.line.is_some() {
            tr { td.record colspan="2" {
                span.quiet { @if let Some(file) = &pointer.file { (plain(file)) " " } (phrases::line_in_words(pointer)) } " "
                code { (plain(pointer.excerpt.as_deref().unwrap_or_default())) }
            } }
        }
    }
}
