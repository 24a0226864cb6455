use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_workload_has_short_paths_and_no_defaults() {
    let mut web = deployment(json!({
        "name": "app", "image": "web:1", "imagePullPolicy": "IfNotPresent", "securityContext": {},
        "resources": {"limits": {"memory": "1Gi"}}, "ports": [{"name": "http", "containerPort": 80, "protocol": "TCP"}],
        "env": [{"name": "WORKERS", "value": "4"}, {"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "db", "key": "pw"}}}],
    }));
    web["spec"]["replicas"] = json!(1);
    web["spec"]["template"]["metadata"] = json!({"labels": {"app": "web", "helm.sh/chart": "web-1"}});
    web["spec"]["template"]["spec"]["volumes"] = json!([{"name": "tmp", "emptyDir": {}}]);
    web["status"] = json!({"replicas": 1});
    assert_eq!(
        lines(&[web]),
        [
            "containers[app].env[DB_PASSWORD] = from Secret db key pw",
            "containers[app].env[WORKERS] = 4",
            "containers[app].ports[http].containerPort = 80",
            "containers[app].resources.limits.memory = 1Gi",
            "template.labels[app] = web",
            "volumes[tmp].emptyDir = {}",
        ]
    );
    assert_eq!(default_value(&ObjectKind::Deployment, &"replicas".into()), Some(Value::Number(1)));
    assert_eq!(default_value(&ObjectKind::DaemonSet, &"replicas".into()), None);
}

#[test]
fn a_cron_job_keeps_its_own_fields_apart_from_its_jobs() {
    let pod = json!({"spec": {"activeDeadlineSeconds": 5}});
    let spec =
        json!({"suspend": true, "jobTemplate": {"spec": {"activeDeadlineSeconds": 9, "template": pod}}});
    assert_eq!(
        lines(&[object("batch/v1", "CronJob", "shop/mail", json!({"spec": spec}))]),
        ["activeDeadlineSeconds = 5", "jobTemplate.activeDeadlineSeconds = 9", "suspend = true"]
    );
}

#[test]
fn flags_count_in_any_order_and_spelling() {
    let args = |args: &str| lines(&[widget(json!({"args": args.split(' ').collect_vec()}))]);
    let expected = [
        "spec.args = serve all",
        "spec.args[--debug] = true",
        "spec.args[--port] = 80",
        "spec.args[--zone] = b, a",
    ];
    assert_eq!(args("serve all --port=80 --zone b --zone=a --debug"), expected);
    assert_eq!(args("serve --zone=b all --debug --zone a --port 80"), expected);
}

#[test]
fn lists_of_a_custom_kind_are_keyed_where_they_can_be() {
    let spec = json!({
        "routes": [{"name": "b", "weight": 1.5}, {"name": "a"}], "hops": [{"to": "x"}, 7], "zones": ["b", "a"],
        "nameservers": ["b", "a"], "selfSigned": {}, "allowed": [],
    });
    assert_eq!(
        lines(&[widget(spec)]),
        [
            "spec.allowed = none",
            "spec.hops[0].to = x",
            "spec.hops[1] = 7",
            "spec.nameservers = b, a",
            "spec.routes[a] = {}",
            "spec.routes[b].weight = 1.5",
            "spec.selfSigned = {}",
            "spec.zones = a, b",
        ]
    );
}

#[test]
fn roles_are_rights_in_any_grouping() {
    let role =
        |rules| lines(&[object("rbac.authorization.k8s.io/v1", "ClusterRole", "r", json!({"rules": rules}))]);
    let scale =
        |verbs: &[&str]| json!({"apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": verbs});
    let named =
        json!({"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["db"], "verbs": ["get"]});
    let url = json!({"nonResourceURLs": ["/healthz"], "verbs": ["get"]});
    let expected = [
        "rules[/healthz] = get",
        "rules[deployments.apps/scale] = get, patch",
        "rules[secrets named db] = get",
    ];
    assert_eq!(role(json!([scale(&["patch", "get"]), named, url])), expected);
    assert_eq!(role(json!([url, scale(&["get"]), named, scale(&["patch"])])), expected);
}

#[test]
fn a_binding_names_its_role_and_subjects() {
    let subjects = json!([{"kind": "ServiceAccount", "name": "web"}, {"kind": "Group", "name": "dev"}]);
    let body = json!({"roleRef": {"kind": "ClusterRole", "name": "view"}, "subjects": subjects});
    assert_eq!(
        lines(&[object("rbac.authorization.k8s.io/v1", "RoleBinding", "shop/b", body)]),
        ["roleRef = ClusterRole view", "subjects = Group dev, ServiceAccount shop/web"]
    );
}

#[test]
fn a_network_policy_is_the_peers_of_each_port() {
    let egress = json!([{"ports": [{"port": 53, "protocol": "UDP"}], "to": [{"namespaceSelector": {}}]}]);
    let spec = json!({"podSelector": {}, "ingress": [{}], "egress": egress});
    assert_eq!(
        lines(&[object("networking.k8s.io/v1", "NetworkPolicy", "shop/p", json!({"spec": spec}))]),
        ["egress[UDP 53] = namespaceSelector={}", "ingress[any port] = anywhere", "podSelector = {}"]
    );
}

#[test]
fn a_field_that_is_nested_too_deeply_is_still_compared() {
    let id = ObjectId::new(ObjectKind::new("example.com/v1", "Widget"), "", "deep");
    let read = |leaf| {
        read_settings(&[(&id, &format!(r#"{{"spec":{}{leaf}{}}}"#, "[".repeat(999), "]".repeat(999)))])
    };
    assert_ne!(read(1), read(2));
}

fn any_json() -> impl Strategy<Value = Json> {
    let words = "spec status statusCode template metadata labels name key value args env rules ports ingress data é- -p --a [";
    let word = prop::sample::select(words.split(' ').collect_vec());
    let leaf = prop_oneof![
        word.clone().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        "\\PC{0,9}".prop_map(Json::from)
    ];
    leaf.prop_recursive(5, 40, 4, move |inner| {
        let list = prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from);
        prop_oneof![list, prop::collection::vec((word.clone(), inner), 0..5).prop_map(Json::from_iter)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_json_is_read_and_no_path_begins_with_status(json in any_json()) {
        let kinds = ["Deployment", "Role", "NetworkPolicy", "ConfigMap", "Secret", "Widget.example.com"];
        let (ids, text) = (kinds.map(|kind| ObjectId::new(kind.into(), "shop", "one")), json.to_string());
        let all = read_settings(&ids.iter().map(|id| (id, text.as_str())).collect_vec());
        prop_assert_eq!(all.len(), kinds.len());
        prop_assert!(!all.iter().flat_map(|it| it.fields.keys()).any(|path| path.as_str().starts_with("status")));
    }
}
