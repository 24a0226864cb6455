//! Rules for the messages that mark a start's progress. They match by text, since Go files and line numbers
//! change between patch releases.

use std::net::IpAddr;

use super::event::{Event, EventData};
use super::message::{Message, Rule, Rules, after, before, has, word};
use super::{fatal_errors, problems};
use crate::input::Record;

static MILESTONES: Rules = Rules::new(&[
    Rule("Starting k3s v", |_, out| out.apiserver_only(Event::K3sStarting)),
    Rule("Running kube-apiserver ", launching),
    Rule("Starting API Server", |message, out| {
        (message.file() == b"daemon.go").then(|| out.apiserver_only(Event::Launching))?
    }),
    Rule("external host was not specified", |_, out| out.apiserver_only(Event::Starting)),
    Rule("Version: ", version),
    Rule("Setting GA feature gate ", feature_gate),
    Rule("Setting deprecated feature gate ", feature_gate),
    Rule("Warning: setting ", structured_feature_gate),
    Rule("Loaded ", admission),
    Rule("Adding GroupVersion", group_version),
    Rule("OpenAPI AggregationController: action for item", aggregated),
    Rule("Serving securely on", serving),
    Rule("allocated clusterIPs", service),
    Rule("quota admission added", resource),
    Rule("Creating default ServiceCIDR", service_cidr),
    Rule("created ClusterIP allocator for Service CIDR ", service_cidr),
    Rule("created PriorityClass ", |_, out| out.apiserver_only(Event::BootstrapObjectCreated)),
    Rule("all system priority classes are created", |_, out| out.apiserver_only(Event::BootstrapFinished)),
    Rule("Resetting endpoints for master service ", peers),
    // Other "Shutting down" lines appear in healthy starts.
    Rule("Shutting down kubernetes service endpoint reconciler", |_, out| {
        out.apiserver_only(Event::Stopping)
    }),
    Rule("Trace[", trace),
    Rule("Starting Kubernetes Scheduler", |_, out| other_component("kube-scheduler", out)),
]);

/// Other components log `Serving securely on` too, and are recognised by their ports.
const OTHER_COMPONENT_PORTS: [(&str, &str); 4] = [
    (":10250", "metrics-server"),
    (":10257", "kube-controller-manager"),
    (":10258", "cloud-controller-manager"),
    (":10259", "kube-scheduler"),
];

/// Rules that match a record's Go file and not its message. They find other components' records, and failed
/// health checks, whose messages have no fixed beginning.
static BY_SOURCE: Rules = Rules::new(&[
    Rule("controllermanager.go", |message, out| {
        from_other_component("kube-controller-manager", message, out)
    }),
    Rule("garbagecollector.go", |message, out| from_other_component("kube-controller-manager", message, out)),
    Rule("node_lifecycle_controller.go", |message, out| {
        from_other_component("kube-controller-manager", message, out)
    }),
    Rule("kubelet.go", |message, out| from_other_component("kubelet", message, out)),
    Rule("kubelet_node_status.go", |message, out| from_other_component("kubelet", message, out)),
    Rule("pod_workers.go", |message, out| from_other_component("kubelet", message, out)),
    Rule("schedule_one.go", |message, out| from_other_component("kube-scheduler", message, out)),
    Rule("proxier.go", |message, out| from_other_component("kube-proxy", message, out)),
    Rule("server_others.go", |message, out| from_other_component("kube-proxy", message, out)),
    Rule("scraper.go", |message, out| from_other_component("metrics-server", message, out)),
    Rule("healthz.go", failed_checks),
]);

/// What a record means, if anything.
#[inline]
pub(crate) fn read(record: &Record<'_>, out: &mut EventData) -> Option<Event> {
    out.clear();
    match BY_SOURCE.find(record.source).or_else(|| MILESTONES.find(record.message)) {
        Some((rule, rest)) => rule.1(&Message { record, text: record.message, rest }, out),
        None => problems::read(record, out),
    }
}

fn other_component(component: &str, out: &mut EventData) -> Option<Event> {
    out.subject(component.as_bytes());
    Some(Event::OtherComponent)
}

fn from_other_component(component: &str, message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    fatal_errors::other_component_died(component, message, out).or_else(|| other_component(component, out))
}

/// RKE2 logs this too, but runs the apiserver in a pod with a log of its own.
fn launching(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    if has(message.rest, "rke2") { None } else { out.apiserver_only(Event::Launching) }
}

fn feature_gate(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    out.subject(before(word(message.rest).0, "."));
    Some(Event::FeatureGate)
}

fn structured_feature_gate(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let (name, rest) = word(after(message.rest, " featureGate=\"")?);
    out.subject(name).subject(if has(rest, "true") { b"=true" } else { b"=false" });
    Some(Event::FeatureGate)
}

fn failed_checks(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let checks = before(message.text, " ");
    if !message.text[checks.len()..].starts_with(b" check failed: ") || checks.len() > 4096 {
        return problems::read(message.record, out);
    }
    out.subject(checks);
    Some(Event::FailedChecks)
}

fn version(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let (version, _) = word(message.rest);
    out.subject(version);
    (matches!(version, [b'v', b'0'..=b'9', ..]) && message.is_from("server.go")).then_some(Event::Version)
}

fn admission(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let (count, rest) = word(message.rest);
    let chain = ["mutating", "validating"]
        .into_iter()
        .find(|chain| rest.trim_ascii_start().starts_with(chain.as_bytes()))?;
    let count = std::str::from_utf8(count).ok()?.parse::<usize>().ok()?;
    let Some(list) = after(rest, "order: ").and_then(plugin_list) else { return Some(Event::CutShort) };
    if list.split(|&byte| byte == b',').filter(|name| !name.is_empty()).count() != count {
        // The list was cut at a dot within a plugin's name, which looked like the full stop.
        return Some(Event::CutShort);
    }
    out.subject(chain.as_bytes()).detail().extend_from_slice(list);
    // Extension apiservers load admission plugins too, but not this one.
    out.is_apiserver_only = has(list, "LimitRanger");
    Some(Event::Admission)
}

/// The plugins' names, up to the full stop. A name may have dots of its own, as in
/// `image.openshift.io/ImagePolicy`.
fn plugin_list(text: &[u8]) -> Option<&[u8]> {
    const MAX_LENGTH: usize = 16 << 10;
    let text = &text[..text.len().min(MAX_LENGTH)];
    let names = &text[..memchr::memchr3(b' ', b'"', b'\\', text).unwrap_or(text.len())];
    // Where line ends are lost, other text can follow the stop at once.
    let last_name = memchr::memrchr2(b',', b'/', names).unwrap_or(0);
    names
        .strip_suffix(b".")
        .or_else(|| Some(&names[..last_name + memchr::memchr(b'.', &names[last_name..])?]))
}

/// The event for a milestone's record that its rule cannot parse.
fn unreadable(breaks_off: bool) -> Option<Event> {
    Some(if breaks_off { Event::CutShort } else { Event::Reworded })
}

fn group_version(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    const TAIL: &[u8] = b" to ResourceManager";
    let (first, rest) = word(message.rest.trim_ascii_start());
    if rest.starts_with(TAIL) {
        return out.subject(first).apiserver_only(Event::GroupVersion);
    }
    let (version, rest) = word(rest.trim_ascii_start());
    if !rest.starts_with(TAIL) {
        return unreadable(
            TAIL.starts_with(before(rest, "…")) || rest.ends_with(b">") || rest.ends_with(b".."),
        );
    }
    out.subject(first).subject(b"/").subject(version);
    out.is_apiserver_only = first == b"apiregistration.k8s.io";
    Some(Event::GroupVersion)
}

fn aggregated(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    // From 1.36 the name is a structured value.
    let name = after(message.rest, " key=\"").unwrap_or_else(|| before(message.rest.trim_ascii_start(), ":"));
    problems::api_service(name, out).map(|()| Event::Aggregated)
}

fn serving(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let (address, _) = word(message.rest.trim_ascii_start());
    match OTHER_COMPONENT_PORTS.iter().find(|(port, _)| address.ends_with(port.as_bytes())) {
        Some((_, component)) => other_component(component, out),
        None => Some(Event::Serving),
    }
}

fn service(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let (name, rest) = word(after(message.rest, "service=\"").unwrap_or_default());
    let Some(map) = after(rest, "clusterIPs=").filter(|_| name.contains(&b'/')) else {
        return unreadable(
            message.text.starts_with(b"\"") && !message.text.ends_with(b"}") && !message.text.ends_with(b"]"),
        );
    };
    for family in ["IPv4", "IPv6"] {
        let Some(text) = after(map, family) else { continue };
        let text = text.strip_prefix(b"\":\"").or_else(|| text.strip_prefix(b":")).unwrap_or_default();
        let end = text.iter().position(|byte| !byte.is_ascii_hexdigit() && !b".:".contains(byte));
        let Some(address) = end.map(|end| &text[..end]) else { return Some(Event::CutShort) };
        if std::str::from_utf8(address).is_ok_and(|address| address.parse::<IpAddr>().is_ok()) {
            out.value.extend_from_slice(address);
            out.value.push(b',');
        }
    }
    out.subject(name).apiserver_only(Event::Service)
}

fn resource(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    match message.rest.strip_prefix(b" evaluator for: ").map(word) {
        Some((resource @ [b'a'..=b'z', ..], _)) => out.subject(resource).apiserver_only(Event::Resource),
        Some((rest, _)) => unreadable(rest.is_empty()),
        None => unreadable(message.rest.len() <= b" evaluator for: ".len()),
    }
}

/// One range, or a list as `[a b]` or, from 1.37, as `["a","b"]`.
fn service_cidr(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let ranges = after(message.rest, "CIDRs").unwrap_or(word(message.rest).0);
    let is_range = |text: &&[u8]| text.contains(&b'/') && text.len() < 64;
    for range in ranges.split(|byte| b" \",[]=".contains(byte)).filter(is_range).take(2) {
        out.subject(range).subject(b" ");
    }
    (!out.key.is_empty()).then_some(Event::ServiceCidr)
}

fn peers(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    let addresses = before(after(message.rest, " to [")?, "]");
    out.subject(&addresses[..addresses.len().min(4096)]).apiserver_only(Event::Peers)
}

fn trace(message: &Message<'_>, out: &mut EventData) -> Option<Event> {
    const TOTAL: &[u8] = b"(total time: ";
    let at = memchr::memrchr_iter(b'(', message.rest).find(|&at| message.rest[at..].starts_with(TOTAL))?;
    let total = &message.rest[at + TOTAL.len()..];
    let (number, unit) =
        total.split_at(total.iter().position(|byte| !byte.is_ascii_digit() && *byte != b'.')?);
    let number: f64 = std::str::from_utf8(number).ok()?.parse().ok()?;
    // The trace's own start comes just before, as `(02-Jan-2006 15:04:05.000) `.
    let started = message.rest[..at].last_chunk::<26>().map_or(&[][..], |started| word(started).0);
    out.value.extend_from_slice(started);
    out.millis = if unit.starts_with(b"s") { number * 1e3 } else { number } as u32;
    Some(Event::SlowRequest)
}
