//! What a field means, by the names that collectors and clouds give their fields.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Message,
    Pod,
    /// A key such as `pod`. A collector uses it for the writer, and klog for the pod that a message is about.
    AmbiguousPod,
    Host,
    Cluster,
    Container,
    Unit,
    Tag,
    Time,
    Severity,
    Source,
    Stream,
    Partial,
    /// This role and those up to `Gate` are keys of klog's own JSON, or of the etcd client's.
    Epoch,
    Verbosity,
    Logger,
    Error,
    Service,
    ServiceName,
    ServiceNamespace,
    Ipv4,
    Ipv6,
    Ranges,
    Gate,
    /// The halves of `{"field": …, "value": …}`.
    PairKey,
    PairValue,
    /// A list of such pairs that labels the object holding it.
    Attributes,
    /// A text written as a list of numbers.
    Bytes,
    /// A field that may quote a log, such as a container's last state.
    Ignored,
    /// An element of a list, or a cell in a table with no column names.
    Unnamed,
    Unknown,
}

impl Role {
    /// The role of `key` in an object whose own role is `parent`.
    pub fn from_key(parent: Self, key: &[u8]) -> Self {
        match (parent, key) {
            (Self::Ignored, _) => return Self::Ignored,
            (Self::Service, b"name") => return Self::ServiceName,
            (Self::Service, b"namespace") => return Self::ServiceNamespace,
            (Self::Pod | Self::AmbiguousPod | Self::Host | Self::Container, b"name") => return parent,
            (Self::Message | Self::PairValue, b"stringValue") => return parent,
            _ => {}
        }
        // Most keys are known as they are written.
        Self::from_exact_name(key).unwrap_or_else(|| Self::from_other_spelling(key))
    }

    /// The role of a key in another case, or after a path, as in `kubernetes.Pod_Name`.
    fn from_other_spelling(key: &[u8]) -> Self {
        let mut lower = [0; 40];
        let Some(lower) = lower.get_mut(..key.len()) else { return Self::Unknown };
        lower.copy_from_slice(key);
        lower.make_ascii_lowercase();
        Self::from_exact_name(lower).unwrap_or_else(|| {
            let dot = lower.iter().rposition(|&byte| byte == b'.' || byte == b'/');
            dot.and_then(|dot| Self::from_exact_name(&lower[dot + 1..])).unwrap_or(Self::Unknown)
        })
    }

    fn from_exact_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"log" | b"msg" | b"message" | b"@message" | b"line" | b"textpayload" | b"_raw" | b"_msg"
            | b"body" | b"content" | b"text" | b"log_s" | b"logmessage" | b"logentry" | b"output" => {
                Self::Message
            }
            b"pod" | b"podname" => Self::AmbiguousPod,
            b"pod_name" | b"pod_s" | b"k8s.pod.name" | b"logstreamname" | b"logstream" | b"@logstream"
            | b"resource_name" => Self::Pod,
            b"host" | b"hostname" | b"_hostname" | b"node" | b"node_name" | b"instance" => Self::Host,
            b"cluster" | b"cluster_name" | b"resourceid" | b"_resourceid" | b"loggroup" | b"loggroupname" => {
                Self::Cluster
            }
            b"container"
            | b"container_name"
            | b"containername"
            | b"k8s.container.name"
            | b"component"
            | b"component_name" => Self::Container,
            b"_systemd_unit" | b"unit" | b"category" | b"app" => Self::Unit,
            b"syslog_identifier" | b"job" | b"tag" => Self::Tag,
            b"time"
            | b"timestamp"
            | b"@timestamp"
            | b"_time"
            | b"date"
            | b"timegenerated"
            | b"__realtime_timestamp" => Self::Time,
            b"severity" | b"level" | b"severitytext" => Self::Severity,
            b"caller" | b"file" | b"source" => Self::Source,
            b"stream" => Self::Stream,
            b"logtag" | b"_p" | b"container_partial_message" => Self::Partial,
            b"ts" => Self::Epoch,
            b"v" => Self::Verbosity,
            b"logger" => Self::Logger,
            b"err" | b"error" => Self::Error,
            b"service" => Self::Service,
            b"ipv4" => Self::Ipv4,
            b"ipv6" => Self::Ipv6,
            b"cidrs" => Self::Ranges,
            b"featuregate" => Self::Gate,
            b"field" | b"key" => Self::PairKey,
            b"attributes" => Self::Attributes,
            b"value" => Self::PairValue,
            b"laststate" | b"terminated" | b"requestobject" | b"responseobject" => Self::Ignored,
            _ => return None,
        })
    }
}
