import shutil
import ssl
import subprocess

import pytest
from support.asking import ask_all, ask_one, mock_asker, numbered
from support.mock_api import MockApi, Status

from samehand.routes.asker import Asker
from samehand.routes.question import Cause

KEY = "sk-test-0123456789abcdef"


def test_a_missing_key_is_one_message_and_no_file(tmp_path, monkeypatch):
    monkeypatch.delenv("MOCK_KEY", raising=False)
    with MockApi() as api:
        failures = ask_all(mock_asker(tmp_path, api, route={"key_env": "MOCK_KEY"}), numbered(3))
    assert {(failure.cause, failure.message) for failure in failures} == {
        (Cause.ROUTE_STOPPED, "The route mock has no key. Set MOCK_KEY.")
    }
    assert (api.count, list(tmp_path.iterdir())) == (0, [])


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_nothing_meant_for_the_vendor_goes_to_a_relay(tmp_path, monkeypatch, kind):
    for name in ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]:
        monkeypatch.setenv(f"{kind.upper()}_{name}", KEY)
    monkeypatch.setenv(f"{kind.upper()}_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    with MockApi() as api:
        ask_one(mock_asker(tmp_path, api, route={"kind": kind}))
    headers = str(dict(api.requests[0].headers)).lower()
    assert not [word for word in (KEY, "authorization", "x-stainless") if word in headers]


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini", "openrouter", "deepseek"])
def test_a_key_that_is_quoted_back_reaches_no_message_or_file(tmp_path, monkeypatch, kind):
    with MockApi(lambda request: Status(401, f"Bad: {request.headers['authorization']}")) as api:
        monkeypatch.setenv(f"{kind.upper()}_BASE_URL", api.url)
        monkeypatch.setenv(f"{kind.upper()}_API_KEY", f"{KEY}\n")
        [failure] = ask_all(Asker(tmp_path / "ledger"), numbered(1, f"{kind}:m"))
    assert api.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert f"Bearer [key]). Check {kind.upper()}_API_KEY." in failure.message
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_a_redirect_is_not_followed(tmp_path):
    with MockApi() as elsewhere:
        moved = Status(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with MockApi(moved) as api:
            assert ask_one(mock_asker(tmp_path, api)).cause is Cause.ROUTE_STOPPED
    assert elsewhere.count == 0


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_the_proxy_variables_are_followed(tmp_path, monkeypatch, kind):
    with MockApi("Direct") as api, MockApi("Proxied") as proxy:
        for name in ["HTTP_PROXY", "http_proxy"]:
            monkeypatch.setenv(name, proxy.root)
        for exempt, expected in [("127.0.0.1", "Direct"), ("", "Proxied")]:
            for name in ["NO_PROXY", "no_proxy"]:
                monkeypatch.setenv(name, exempt)
            asker = mock_asker(tmp_path, api, route={"kind": kind})
            assert ask_one(asker, expected).text == expected


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_certificate_is_trusted_only_when_named(tmp_path, monkeypatch, variable):
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with MockApi("Yes", ssl=context) as api:
        assert "SSL_CERT_FILE" in ask_one(mock_asker(tmp_path, api)).message
        monkeypatch.setenv(variable, str(tmp_path / "cert.pem"))
        assert ask_one(mock_asker(tmp_path, api)).text == "Yes"
