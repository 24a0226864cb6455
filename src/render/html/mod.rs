//! What all pages share. Each is one file that needs no network and no script, and `maud` escapes its text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::label::{Label, Tone};
use super::plain;

pub(super) fn page(label: Label, heading: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (label) ": " (plain(heading)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (badge(label)) " " (plain(heading)) } (body) }
        }
    };
    page.into_string() + "\n"
}

pub(super) fn badge(label: Label) -> Markup {
    let (class, sign) = match label.tone {
        Some(Tone::Bad) => ("bad", "✕"),
        Some(Tone::Doubtful) => ("doubtful", "!"),
        Some(Tone::Good) => ("good", "✓"),
        None => ("neutral", "i"),
    };
    html! { span.badge.(class) { span aria-hidden="true" { (sign) " " } (label) } }
}

/// The round number of seconds that spans an axis in at most so many ticks.
pub(super) fn tick_step(seconds: u64, most_ticks: u64) -> u64 {
    const STEPS: [u64; 15] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 21_600, 86_400];
    STEPS
        .into_iter()
        .find(|step| seconds.div_ceil(*step) <= most_ticks)
        .unwrap_or(seconds.div_ceil(most_ticks))
}

pub(super) fn tick_label(seconds: u64, step: u64) -> String {
    match (seconds / 60, seconds % 60) {
        (0, _) => format!("{seconds}s"),
        (minutes, _) if step.is_multiple_of(3600) => format!("{}h", minutes / 60),
        (minutes, 0) => format!("{minutes}m"),
        (minutes, seconds) => format!("{minutes}m{seconds:02}s"),
    }
}
