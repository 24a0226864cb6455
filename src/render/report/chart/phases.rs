//! The phases of a startup on the time axis.

use itertools::Itertools;
use maud::{Markup, html};

use super::Axis;
use crate::compare::Install;
use crate::model::{Phase, Startup, words};
use crate::render::plain;

const CHAIN_SIGN: &str = "▶ ";

/// The caption has the longest phase in words, so that colour is never the only sign.
pub(super) fn row(axis: Axis, startup: &Startup, is_on_chain: bool) -> Markup {
    let longest = startup.main_span(|_| Default::default());
    html! {
        div.name.startup.chain[is_on_chain] title=(plain(&startup.id.to_string())) {
            @if is_on_chain { (CHAIN_SIGN) } (plain(&startup.id.name))
        }
        div.track.chain[is_on_chain] {
            @for span in &startup.spans {
                span.phase.(<&str>::from(span.phase)) style=(axis.span(span.from, span.to))
                    title={ (words::time(span.took())) " " (plain(&span.to_string())) } {}
            }
        }
        div.caption.startup.quiet[!is_on_chain] {
            @if let Some(span) = longest { (words::time(startup.time_in(span.phase))) " " (span.phase) }
        }
    }
}

/// Only the phases that are drawn.
pub(super) fn legend(installs: &[Install]) -> Markup {
    let spans = installs.iter().flat_map(|install| &install.startups).flat_map(|(startup, _)| &startup.spans);
    let phases: Vec<Phase> = spans.map(|span| span.phase).sorted().dedup().collect();
    html! {
        @if !phases.is_empty() {
            p.part.legend {
                span { (CHAIN_SIGN) "on the critical chain" }
                @for phase in phases { span { span.key.phase.(<&str>::from(phase)) {} (phase) } }
            }
        }
    }
}
