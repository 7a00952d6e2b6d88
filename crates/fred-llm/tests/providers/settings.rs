use fred_llm::{ChatRequest, ModelSettings, Provider::*, connect};
use serde_json::json;

use crate::fixtures::sent;

#[tokio::test]
async fn an_address_may_hold_any_part_of_its_route() {
    let deployment = "/openai/deployments/m/chat/completions?api-version=2024-10-21";
    let cases: [(_, &[&str], _); 6] = [
        (Openai, &["/v1", "/v1/", "/v1/chat/completions"], "/v1/chat/completions"),
        (Azure, &["/", "/openai", "/openai/v1/"], "/openai/v1/chat/completions"),
        (
            Azure,
            &[
                "/?api-version=2024-10-21",
                "/openai/deployments/m?api-version=2024-10-21",
                deployment,
            ],
            deployment,
        ),
        (Ollama, &["/", "/v1", "/api/", "/api/chat", "/v1/chat/completions"], "/api/chat"),
        (Ollama, &["/proxy/v1"], "/proxy/api/chat"),
        (Anthropic, &["/", "/v1", "/v1/messages"], "/v1/messages"),
    ];
    for (provider, addresses, target) in cases {
        for address in addresses {
            let point =
                |settings: &mut ModelSettings| settings.url = settings.url.join(address).unwrap();
            assert_eq!(
                sent(provider, point, ChatRequest::default()).await.target,
                target,
                "{address}"
            );
        }
    }
}

#[test]
fn a_bad_setting_is_named() {
    for (field, mut given) in [
        ("url", json!({ "url": "ftp://127.0.0.1" })),
        ("url", json!({ "url": "http://127.0.0.1/openai/deployments/m", "provider": "azure" })),
        ("name", json!({ "name": " " })),
        ("context_tokens", json!({ "context_tokens": 1023 })),
        ("max_output_tokens", json!({ "max_output_tokens": 0 })),
        ("max_output_tokens", json!({ "max_output_tokens": 8192 })),
        ("temperature", json!({ "temperature": -0.1 })),
        ("temperature", json!({ "temperature": 1.5, "provider": "anthropic" })),
        ("retries", json!({ "retries": 11 })),
        ("connect_timeout_s", json!({ "connect_timeout_s": 0 })),
        ("idle_timeout_s", json!({ "idle_timeout_s": 0 })),
    ] {
        let fields = given.as_object_mut().unwrap();
        fields.entry("url").or_insert("http://127.0.0.1".into());
        fields.entry("name").or_insert("m".into());
        let settings = serde_json::from_value(given).unwrap();
        assert_eq!(connect(&settings, None).err().unwrap().field, field);
    }
}

#[test]
fn a_key_that_fits_no_header_is_refused_and_not_shown() {
    let settings = ModelSettings::new("http://127.0.0.1".parse().unwrap(), "m".into());
    let error = connect(&settings, Some("sk-hidden\n")).err().unwrap();
    assert_eq!(error.to_string(), "api_key must not hold a line break or a control character");
}
