//! One request and its answer, whatever form its event came in.

use jiff::Timestamp;

pub(super) const APISERVER_USER: &str = "system:apiserver";
pub(super) const NODE_USER: &str = "system:node";

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Request<'a> {
    /// When it was answered. An event that was cut short has lost it.
    pub time: Option<Timestamp>,
    /// A watch is answered as it begins, and again as it ends.
    pub is_complete: bool,
    pub user: &'a str,
    pub agent: &'a str,
    pub verb: &'a str,
    pub target: RequestTarget<'a>,
    /// GKE logs no URI.
    pub uri: Option<&'a str>,
    /// GKE marks a dry run with a label.
    pub has_dry_run_label: bool,
    /// The event says that the authorizer allowed it. This is only read for a failure.
    pub is_authorized: bool,
    /// The HTTP status, or 0 if there is none yet.
    pub code: u16,
    pub message: &'a str,
    /// The object that a refusal names, which may have had no name before.
    pub refused: &'a str,
    /// The bodies, as JSON.
    pub sent: Option<&'a str>,
    pub returned: Option<&'a str>,
}

/// The value after `key=` in a URI, whose ampersands may still be escaped as Go writes them in JSON.
pub(super) fn parameter<'a>(uri: &'a str, key: &str) -> Option<&'a str> {
    let pairs =
        uri.split_once('?')?.1.split(['&', '\\']).map(|pair| pair.strip_prefix("u0026").unwrap_or(pair));
    pairs.filter_map(|pair| pair.strip_prefix(key)).find(|value| !value.is_empty())
}

/// An empty `group` is the core group, and an empty `namespace` is the cluster's scope.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RequestTarget<'a> {
    pub group: &'a str,
    pub resource: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> RequestTarget<'a> {
    /// Reads `[namespaces/NS/]PLURAL[/NAME[/SUBRESOURCE]]`.
    pub fn from_path(group: &'a str, path: &'a str) -> Self {
        let steps: Vec<_> = path.split('/').collect();
        let (namespace, steps) = match steps[..] {
            ["namespaces", _, "finalize" | "status"] => ("", &steps[..]),
            ["namespaces", namespace, _, ..] => (namespace, &steps[2..]),
            _ => ("", &steps[..]),
        };
        let step = |index: usize| steps.get(index).copied().unwrap_or_default();
        Self { group, namespace, resource: step(0), name: step(1), subresource: step(2) }
    }

    /// As `deployments.apps/scale`.
    pub fn full_resource(&self) -> String {
        let dot = if self.group.is_empty() { "" } else { "." };
        let slash = if self.subresource.is_empty() { "" } else { "/" };
        [self.resource, dot, self.group, slash, self.subresource].concat()
    }
}

impl<'a> Request<'a> {
    pub fn is_write(&self) -> bool {
        matches!(self.verb, "create" | "update" | "patch" | "delete" | "deletecollection")
    }

    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// A delete or an eviction can say so in its body.
    pub fn is_dry_run(&self) -> bool {
        let options =
            self.sent.filter(|_| self.verb.starts_with("delete") || self.target.subresource == "eviction");
        self.has_dry_run_label
            || self.uri.is_some_and(|uri| parameter(uri, "dryRun=").is_some())
            || options.is_some_and(|options| options.contains("\"dryRun\""))
    }

    /// A request about a Namespace has its name as the namespace too, except for the create.
    pub fn object_namespace(&self) -> &'a str {
        if self.target.resource == "namespaces" { "" } else { self.target.namespace }
    }

    /// The prefix from which a create asked for a name to be generated, if a body is logged.
    pub fn generate_name(&self) -> &'a str {
        const KEY: &str = "\"generateName\":\"";
        let body = self.sent.or(self.returned).filter(|_| self.verb == "create").unwrap_or_default();
        let start = memchr::memmem::find(body.as_bytes(), KEY.as_bytes());
        start.and_then(|start| body[start + KEY.len()..].split('"').next()).unwrap_or_default()
    }

    /// The client's name in its user agent, as `kubelet`.
    pub fn program(&self) -> &'a str {
        self.agent.split('/').next().filter(|name| !name.is_empty()).unwrap_or("a client")
    }

    /// The node whose kubelet asked.
    pub fn node(&self) -> Option<&'a str> {
        self.user.strip_prefix(NODE_USER)?.strip_prefix(':')
    }

    /// The user, without what differs from run to run.
    pub fn who(&self) -> &'a str {
        let general = [NODE_USER, "system:bootstrap"];
        let is_one = |kind: &&str| self.user.strip_prefix(kind).is_some_and(|rest| rest.starts_with(':'));
        general.into_iter().find(is_one).unwrap_or(self.user)
    }
}

/// A service account as `namespace/name`, and any other user as it is.
pub(super) fn shown(user: &str) -> String {
    user.strip_prefix("system:serviceaccount:")
        .map_or_else(|| user.to_owned(), |account| account.replacen(':', "/", 1))
}
