//! A running `fred serve`, and shorthands for its API.

use std::{process::Stdio, sync::Mutex};

use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{
    Method, RequestBuilder, Response,
    multipart::{Form, Part},
};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

pub const ASSISTANT: &str = "fred.github.assistant";
pub const HARNESS: &str = "fred.github.test_assistant";
pub const RAG_EXPERT: &str = "fred.github.rag_expert";

pub struct Server {
    pub url: String,
    process: Child,
    http: reqwest::Client,
    token: Mutex<Option<String>>,
}

impl Server {
    pub async fn start(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut banner = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut banner).await.unwrap();
        let url =
            banner.trim().strip_prefix("Fred is ready at ").expect("the server starts").to_owned();
        let http = fred_llm::client_for(&url.parse().unwrap()).build().unwrap();
        Self { url, process, http, token: Mutex::default() }
    }

    /// Later requests show this token, or none.
    pub fn act_as(&self, token: Option<&str>) -> &Self {
        *self.token.lock().unwrap() = token.map(Into::into);
        self
    }

    /// As `kill -9` does.
    pub async fn kill(mut self) {
        self.process.kill().await.unwrap();
    }

    pub async fn terminate(mut self) {
        let id = Pid::from_raw(self.process.id().unwrap() as i32).unwrap();
        kill_process(id, Signal::TERM).unwrap();
        assert!(self.process.wait().await.unwrap().success());
    }

    /// `~` stands for the knowledge routes' base path, and `^` for the control plane's.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let path =
            path.replacen('~', "/knowledge-flow/v1", 1).replacen('^', "/control-plane/v1", 1);
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.token.lock().unwrap().iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn call(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let response = self.request(method, path).json(&body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    pub async fn get(&self, path: &str) -> Value {
        let response = self.request(Method::GET, path).send().await.unwrap();
        response.error_for_status().unwrap().json().await.unwrap()
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.call(Method::POST, path, body).await
    }

    pub async fn delete(&self, path: &str) -> u16 {
        self.call(Method::DELETE, path, Value::Null).await.0
    }

    pub fn form(files: &[(&str, &str)]) -> Form {
        files.iter().fold(Form::new(), |form, (name, content)| {
            form.part("files", Part::text(content.to_string()).file_name(name.to_string()))
        })
    }

    pub async fn start_upload(&self, team: &str, form: Form) -> Response {
        let path = format!("~/upload-process-documents?team_id={team}");
        self.request(Method::POST, &path).multipart(form).send().await.unwrap()
    }

    /// Each file's last line, in the order of `files`.
    pub async fn upload_to(&self, team: &str, files: &[(&str, &str)]) -> Vec<Value> {
        let lines: Vec<_> =
            Self::json_lines(self.start_upload(team, Self::form(files)).await, "").collect().await;
        assert_eq!(lines.last().unwrap()["step"], "done");
        let last_of = |name| lines.iter().rfind(|line| line["filename"] == name).unwrap().clone();
        files.iter().map(|&(name, _)| last_of(name)).collect()
    }

    pub async fn upload(&self, files: &[(&str, &str)]) -> Vec<Value> {
        self.upload_to("personal", files).await
    }

    /// Returns the document's id.
    pub async fn add(&self, name: &str, content: &str) -> String {
        let line = self.upload(&[(name, content)]).await.remove(0);
        assert_eq!(line["status"], "success", "{line}");
        line["document_uid"].as_str().unwrap().to_owned()
    }

    pub async fn search(&self, request: Value) -> Vec<Value> {
        let (status, hits) = self.post("~/vector/search", request).await;
        assert_eq!(status, 200, "{hits}");
        hits.as_array().unwrap().clone()
    }

    /// The paths of the documents that hold every word of `question`.
    pub async fn holders_of(&self, question: &str) -> Vec<String> {
        let hits = self.search(json!({ "question": question, "search_policy": "strict" })).await;
        super::each(&hits, "/file_path").into_iter().map(str::to_owned).collect()
    }

    pub async fn start_turn(
        &self,
        agent: &str,
        session: &str,
        input: &str,
    ) -> BoxStream<'static, Value> {
        self.stream(json!({ "agent_id": agent, "session_id": session, "input": input })).await
    }

    /// The request that answers the test assistant's `pause` event.
    pub fn resumption(session: &str, pause: &Value, payload: Value) -> Value {
        let id = &pause["request"]["interrupt_id"];
        json!({ "agent_id": HARNESS, "session_id": session, "interrupt_id": id, "resume_payload": payload })
    }

    pub async fn events(&self, request: Value) -> Vec<Value> {
        self.stream(request).await.collect().await
    }

    pub async fn stream(&self, request: Value) -> BoxStream<'static, Value> {
        Self::json_lines(
            self.request(Method::POST, "/agents/execute/stream")
                .json(&request)
                .send()
                .await
                .unwrap(),
            "data: ",
        )
    }

    pub async fn turn(&self, agent: &str, session: &str, input: &str) -> Vec<Value> {
        self.start_turn(agent, session, input).await.collect().await
    }

    pub async fn metrics(&self) -> String {
        self.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap()
    }

    pub async fn history(&self, session: &str) -> Vec<Value> {
        self.get(&format!("/agents/sessions/{session}/messages")).await.as_array().unwrap().clone()
    }

    pub fn json_lines(response: Response, prefix: &'static str) -> BoxStream<'static, Value> {
        let lines = fred_llm::lines(response.error_for_status().unwrap());
        lines
            .filter_map(move |line| async move {
                serde_json::from_str(line.unwrap().strip_prefix(prefix)?).ok()
            })
            .boxed()
    }
}
