//! Makes many noisy runs of one platform from a seed.

use std::f64::consts::TAU;

use jiff::ToSpan;
use jiff::civil::date;

use crate::logs::Log;
use crate::sandbox::Sandbox;

/// Each component with the seconds that pass before its service is there.
const WAITS: [(&str, f64); 9] = [
    ("network", 30.0),
    ("certs", 12.0),
    ("ingress", 25.0),
    ("queue", 6.0),
    ("ledger", 90.0),
    ("login", 8.0),
    ("search", 140.0),
    ("charts", 45.0),
    ("shop", 60.0),
];

pub struct Nights {
    state: u64,
    day: i32,
    /// The standard deviation of a wait's logarithm, and as much again of a whole run's.
    pub noise: f64,
    /// The share of waits that a retry makes 70% longer.
    pub retries: f64,
}

impl Nights {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, day: 0, noise: 0.08, retries: 0.03 }
    }

    /// SplitMix64.
    fn uniform(&mut self) -> f64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn factor(&mut self) -> f64 {
        let normal = (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (TAU * self.uniform()).cos();
        (self.noise * normal).exp()
    }

    /// The next night, from December 10 on. `slower` gives the factor of the wait before each component.
    pub fn next(&mut self, slower: impl Fn(&str) -> f64) -> Log {
        let host = self.factor();
        let mut log = Log::healthy().between(0.0, 5.0);
        log.begins = date(2025, 12, 10).at(2, 0, 0, 0) + self.day.days();
        self.day += 1;
        let mut at = 5.0;
        for (name, wait) in WAITS {
            let retry = if self.uniform() < self.retries { 1.7 } else { 1.0 };
            at += wait * host * self.factor() * retry * slower(name);
            log = log.service(at, &format!("{name}/api"));
        }
        log
    }

    pub fn many(&mut self, count: usize, slower: impl Fn(usize, &str) -> f64) -> Vec<Log> {
        (0..count).map(|night| self.next(|name| slower(night, name))).collect()
    }
}

/// As CI names builds: the names do not give the order.
pub fn name(folder: &str, night: usize) -> String {
    format!("{folder}/build-{:03}.log", night * 37 % 211)
}

pub fn put(sandbox: &Sandbox, folder: &str, logs: &[Log]) {
    for (night, log) in logs.iter().enumerate() {
        sandbox.put(&name(folder, night), log.text());
    }
}

/// What `kubectl get deployments -A -o yaml` prints of one Deployment, `login/api`.
pub fn dump(tag: &str, is_ready: bool) -> String {
    let ready = u8::from(is_ready);
    format!(
        "apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {{name: api, namespace: login, uid: a1, resourceVersion: '7', generation: 1}}
  spec: {{replicas: 1, template: {{spec: {{containers: [{{name: api, image: 'example.org/login:{tag}'}}]}}}}}}
  status: {{observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: {ready}, availableReplicas: {ready}}}
"
    )
}
