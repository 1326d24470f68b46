//! `fetch`, against servers that the tests start.

use super::server::Server;
use super::*;

fn automation(listed: &[&Server]) -> (Scratch, Client) {
    let hosts = listed.iter().flat_map(|server| ["--allow-host", &server.host]);
    js(&["--profile", "automation"].into_iter().chain(hosts).collect::<Vec<_>>())
}

#[test]
fn a_listed_host_is_fetched_from() {
    let server = Server::start();
    let (_scratch, mut client) = automation(&[&server]);
    let code = r#"
        const base = "http://HOST";
        const posted = await fetch(new URL("/echo?a=ä", base), { method: "post", headers: { "X-Key": "k", Host: "other" }, body: new URLSearchParams({ n: "Jörg M" }) });
        const { method, path, headers, body } = await posted.json();
        const gone = await fetch(`${base}/gone`);
        await addChunks([{ id: "loaded", url: { fetch: `${base}/302?/f/plan.txt` } }]);
        const { chunks } = await tools.rag_search({ query: "Aufzug" });
        [method, path, headers["x-key"], headers.host === "HOST", body, posted.headers.get("Content-Type"),
            gone.ok, gone.status, await (await fetch(`${base}/latin`)).text(), chunks[0].url.slice(0, 3)]
    "#;
    let expected = json!([
        "POST",
        "/echo?a=%C3%A4",
        "k",
        true,
        "n=J%C3%B6rg+M",
        "application/json",
        false,
        404,
        "Grüße",
        "/f/"
    ]);
    assert_eq!(run(&mut client, &code.replace("HOST", &server.host)), expected);
    let missing =
        format!("addChunks([{{ id: 'a', url: {{ fetch: 'http://{}/gone' }} }}])", server.host);
    assert_fails(&mut client, &missing, "status 404");
}

#[test]
fn redirects_stay_on_listed_hosts_and_take_no_key_along() {
    let [first, second, unlisted] = [(); 3].map(|()| Server::start());
    let (_scratch, mut client) = automation(&[&first, &second]);
    let through = |status, to: &Server| {
        format!(
            "const init = {{ method: 'POST', body: 'b', headers: {{ 'x-key': 'k' }} }};
            const told = await (await fetch('http://{}/{status}?http://{}/echo', init)).json();
            [told.method, told.body, told.headers['x-key']]",
            first.host, to.host
        )
    };
    assert_eq!(run(&mut client, &through(302, &first)), json!(["GET", "", "k"]));
    assert_eq!(run(&mut client, &through(307, &second)), json!(["POST", "b", null]));
    assert_fails(&mut client, &through(307, &unlisted), "is not listed");
    let disguised = format!("fetch('http://{}@{}/')", first.host, unlisted.host);
    assert_fails(&mut client, &disguised, "is not listed");
    assert_fails(
        &mut client,
        &format!("fetch('http://{}/circle')", first.host),
        "more than 10 times",
    );
    assert_fails(&mut client, &format!("fetch('ftp://{}/')", first.host), "only http and https");
    assert!(!unlisted.was_reached());
}

#[test]
fn nothing_is_fetched_by_default_or_in_a_chat() {
    let server = Server::start();
    let fetch = format!("fetch('http://{}/')", server.host);
    let chunk = format!("addChunks([{{ id: 'a', url: {{ fetch: 'http://{}/' }} }}])", server.host);
    let (scratch, mut by_default) = automation(&[]);
    let mut chat = scratch.client(&["js-executor", "--allow-host", &server.host]);
    for code in [fetch, chunk] {
        assert_fails(&mut by_default, &code, "is not listed");
        assert_fails(&mut chat, &code, "Only the automation profile");
    }
    assert!(!server.was_reached());
    assert_fails(&mut by_default, "fs.pwd()", "Only the chat profile");
    for host in ["*", "https://example.test/path", "a.test,b.test", ""] {
        assert!(scratch.fail(&["js-executor", "--allow-host", host]).contains("--allow-host"));
    }
}
