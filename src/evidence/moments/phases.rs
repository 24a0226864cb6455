//! Divides the time until a pod was ready into phases.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use crate::model::thresholds::CLOCK_ERROR;
use crate::model::{Happening, History, Moment, Phase, PhaseSpan};

/// From `from` to `to`, without gaps. `last_phase` is what the pod does once all its containers have started.
pub(super) fn pod_spans(
    name: &Arc<str>,
    pod: &History,
    (from, to): (Duration, Duration),
    last_phase: Phase,
) -> Vec<PhaseSpan> {
    let layers = layers(pod, (from, to), last_phase);
    let bounds = layers.iter().flat_map(|span| [span.from, span.to]).map(|at| at.clamp(from, to.max(from)));
    let pieces = bounds.sorted().dedup().tuple_windows().filter_map(|(from, to)| {
        let top = layers.iter().rfind(|layer| layer.from <= from && to <= layer.to)?;
        Some(PhaseSpan { from, to, ..top.clone() })
    });
    let pieces = pieces.collect_vec();
    let runs = pieces.chunk_by(|a, b| (a.phase, &a.subject) == (b.phase, &b.subject));
    let spans = runs.map(|same| PhaseSpan { to: same[same.len() - 1].to, ..same[0].clone() });
    spans.map(|span| PhaseSpan { pod: Some(name.clone()), warning: warning(pod, &span), ..span }).collect()
}

/// The spans of all phases, which may overlap. Where two overlap, the later in the list is more specific.
fn layers(pod: &History, (from, to): (Duration, Duration), last_phase: Phase) -> Vec<PhaseSpan> {
    let about = |subject: &str, phase, from, to| PhaseSpan {
        subject: Some(subject.to_owned()),
        ..PhaseSpan::new(phase, from, to)
    };
    let moments = || pod.moments.iter().filter(|moment| moment.at <= to);
    let starts = moments().filter_map(|moment| match &moment.what {
        Happening::ContainerStarted { container } => Some((container, moment)),
        _ => None,
    });
    let starts = starts.collect_vec();
    // An event and the status can date the same start a second apart, so a second time alone proves no restart.
    // A repeated `Pulled` event does, since the kubelet checks the image before each start.
    let has_restarts = moments().any(|it| matches!(it.what, Happening::Pulled { .. }) && it.last > it.at);
    // A restart after the pod was ready is no part of its startup.
    let last_start = |start: &Moment| {
        let is_restart = start.last <= to && (has_restarts || start.last > start.at + CLOCK_ERROR);
        if is_restart { start.last } else { start.at }
    };

    let all_started = starts.iter().map(|(_, start)| last_start(start)).max();
    let unknown = if last_phase == Phase::Running { Phase::Running } else { Phase::NotReady };
    let mut layers =
        vec![PhaseSpan::new(all_started.map_or(unknown, |_| Phase::CreatingContainers), from, to)];
    layers.extend(all_started.map(|started| PhaseSpan::new(last_phase, started, to)));
    if let Some(initialized) = pod.became("Initialized").map(|it| it.at).filter(|at| *at <= to) {
        for (name, start) in starts.iter().filter(|(_, start)| start.at < initialized) {
            let done = Happening::ContainerEnded { container: (*name).clone(), exit_code: 0 };
            let ended = pod.first(|what| *what == done).map_or(initialized, |ended| ended.at);
            layers.push(about(name, Phase::InitContainers, start.at, ended));
        }
    }
    layers
        .extend(starts.iter().map(|(name, start)| about(name, Phase::Crashing, start.at, last_start(start))));
    for moment in moments() {
        let Happening::Pulling { image } = &moment.what else { continue };
        let pulled =
            moments().find(|it| matches!(&it.what, Happening::Pulled { image: own } if own == image));
        let next_start = || starts.iter().map(|(_, start)| start.at).find(|at| *at >= moment.at);
        let end = pulled.map(|pulled| pulled.at).or_else(next_start);
        layers.extend(end.map(|end| about(image, Phase::Pulling, moment.at, end)));
    }
    let scheduled = pod.became("PodScheduled").or(pod.event("Scheduled"));
    layers.extend(scheduled.map(|scheduled| PhaseSpan::new(Phase::Scheduling, from, scheduled.at)));
    layers
}

/// The warning that lasted for most of a span, or else the last in it.
pub(super) fn warning(history: &History, span: &PhaseSpan) -> Option<String> {
    let is_warning = |moment: &&Moment| match &moment.what {
        Happening::Event { is_warning, .. } => *is_warning,
        Happening::Condition { name, is_true: false, .. } => &**name == "PodScheduled",
        Happening::ContainerEnded { exit_code, .. } => *exit_code != 0 && span.phase == Phase::Crashing,
        _ => false,
    };
    let within =
        history.moments.iter().filter(is_warning).filter(|it| it.at < span.to && it.last >= span.from);
    within.max_by_key(|it| it.last.min(span.to) - it.at.max(span.from)).map(|it| it.what.to_string())
}
