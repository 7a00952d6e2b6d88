use reqwest::Method;

use crate::support::{MockModel, Server, Site};

#[tokio::test]
async fn another_address_is_refused_unless_security_is_switched_off_by_name() {
    let site = Site::without_embedder().await;
    let refused = site.run(&["serve", "--host", "0.0.0.0", "--port", "0"]).await;
    assert!(refused.code == 1 && refused.stderr.contains("--auth none"), "{refused:?}");

    let site = site.with("FRED_AUTH", "none");
    let server = site.serve().await;
    let by_name = || server.request(Method::GET, "/health").header("host", "fred.example");
    assert_eq!(by_name().send().await.unwrap().status(), 200);
    assert_eq!(
        by_name().header("origin", "http://site.example").send().await.unwrap().status(),
        403
    );
}

#[tokio::test]
async fn a_data_folder_has_one_server() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let second = site.run(&["serve", "--port", "0"]).await;
    assert!(second.code == 1 && second.stderr.contains(&server.url), "{second:?}");
}

#[tokio::test]
async fn flags_beat_variables_which_beat_the_file() {
    let model = MockModel::start().await;
    let site = Site::without_embedder()
        .await
        .with("CONFIG_FILE", "fred.yaml")
        .with("ENV_FILE", "secrets.env");
    site.write("fred.yaml", format!("port: 0\nmodel:\n  url: {}\n  name: file\n", model.url));
    for (variables, flags, expected) in [
        ("", &[][..], "file"),
        ("FRED_MODEL=variable", &[], "variable"),
        ("FRED_MODEL=variable", &["--model", "flag"], "flag"),
    ] {
        site.write("secrets.env", variables);
        let server = Server::start(site.command(&[&["serve"], flags].concat())).await;
        assert_eq!(server.get("/agents/models-catalog").await["models"][0]["name"], expected);
        server.kill().await;
    }
}

#[tokio::test]
async fn a_faulty_setting_is_named() {
    let site = Site::without_embedder().await;
    for (file, named) in [
        ("model:\n  nmae: x\n", "nmae"),
        ("port: high\n", "port"),
        ("model:\n  name: x\n", "--model-url"),
        ("model:\n  name: x\n  url: localhost:11434\n", "http://"),
    ] {
        site.write("fred.yaml", file);
        let output = site.run(&["serve", "--config", "fred.yaml"]).await;
        assert!(output.code == 1 && output.stderr.contains(named), "{output:?}");
    }
}

#[tokio::test]
async fn the_web_app_is_inside_and_api_paths_never_fall_back_to_it() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let get = async |path: &str| server.request(Method::GET, path).send().await.unwrap();
    let page = get("/any/view").await;
    assert!(
        page.headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'self'")
    );
    let page = page.text().await.unwrap();
    let script =
        page.split('"').find(|part| part.starts_with("/assets/") && part.ends_with(".js")).unwrap();
    assert_eq!(get(script).await.headers()["content-type"], "text/javascript");

    for (path, status) in [
        ("~/nothing", 404),
        ("/assets/gone.js", 404),
        ("/agents/execute", 405),
        ("~/markdown/%00", 422),
    ] {
        let response = get(path).await;
        assert!(response.headers().contains_key("x-request-id"));
        assert_eq!(response.status(), status, "{path}");
        assert!(response.text().await.unwrap().starts_with(r#"{"detail":"#));
    }
}
