import datetime
import http.client
import ipaddress
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from permitwork.sandbox.maximo import Fault, Switches
from tests.cli.in_process import invoke
from tests.support.terminal import run


@pytest.fixture
def doctor(environment):
    return lambda **variables: invoke(environment | variables, "doctor")


def failure(result):
    """The only failure's line and its remedy."""
    lines = result.stdout.splitlines()
    (at,) = (number for number, line in enumerate(lines) if line.startswith("FAIL"))
    assert result.returncode == 1
    assert "Remedy: " in lines[at + 1]
    return " ".join(lines[at : at + 2])


@pytest.mark.parametrize("switches", [Switches(), Switches.flipped()], ids=["usual", "flipped"])
def test_the_probes_find_how_this_maximo_behaves_by_reading_only(doctor, maximo, switches):
    maximo.switches = switches
    switches.date_offsets_refused = switches.past_end_is_error
    result = doctor()
    assert result.returncode == 0, result.stdout
    expected = {
        "apimeta is a bare array": not switches.apimeta_member_wrapper,
        "schemas inline their children": switches.schema_inlines_children,
        "a page past the end is an error": switches.past_end_is_error,
        "dates take an offset": not switches.date_offsets_refused,
        "= ignores case": switches.equals_ignores_case,
        "_ in a value is a wildcard": switches.query_by_example,
        "a backslash escapes a quote": switches.backslash_escapes,
        "!= keeps empty values": switches.not_equal_keeps_nulls,
        "empty values sort last": switches.nulls_sort_last,
        "an empty group has its key": switches.null_group_has_key,
    }
    found = dict(line.split(": ")[1:] for line in result.stdout.splitlines() if "behaviour:" in line)
    assert found == {question: "yes" if answer else "no" for question, answer in expected.items()}
    assert all(request.method == "GET" and "action" not in request.query for request in maximo.requests)


def test_a_wrong_key_is_named_and_not_shown(doctor):
    result = doctor(MAXIMO_API_KEY="wrong-key-123")
    assert "maximo key:" in failure(result)
    assert "MAXIMO_API_KEY" in failure(result)
    assert "wrong-key-123" not in result.stdout


def test_a_sign_in_page_is_a_fault_of_the_address(doctor, maximo):
    maximo.inject(Fault("login_page"))
    assert "maximo address:" in failure(doctor())


def test_a_structure_that_policy_names_must_be_granted(doctor, maximo, tmp_path):
    maximo.switches.forbidden_structures.add("MXAPIASSET")
    (tmp_path / "policy.toml").write_text('structures = ["MXAPIASSET", "MXAPISR"]')
    found = failure(doctor(MCP_POLICY_FILE="policy.toml"))
    assert "grant MXAPIASSET" in found
    assert "BMXAA9301E" in found
    assert not any("mxapiwodetail" in request.path for request in maximo.requests)


def test_faults_of_this_machine(doctor, tmp_path):
    (tmp_path / "policy.toml").write_text("sights = []")
    assert "policy: in policy.toml, sights is not known" in failure(doctor(MCP_POLICY_FILE="policy.toml"))
    assert "MAXIMO_URL" in failure(doctor(MAXIMO_URL="maximo"))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "permitwork.db").write_text("not a database" * 100)
    assert "MCP_DATA_BASE_DIR" in failure(doctor(MCP_DATABASE_URL=""))


def certificate(name, key, issuer_key, *extensions):
    def named(text):
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

    now, hour = datetime.datetime.now(datetime.UTC), datetime.timedelta(hours=1)
    builder = x509.CertificateBuilder(
        named("Company CA"), named(name), key.public_key(), x509.random_serial_number(), now - hour, now + hour
    )
    identifiers = (
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
    )
    for extension in (*identifiers, *extensions):
        builder = builder.add_extension(extension, critical=extension not in identifiers)
    return builder.sign(issuer_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


@pytest.fixture
def behind_company_ca(maximo, tmp_path):
    """The sandbox's address behind TLS, with the authority's certificate in ca.pem."""
    authority, server_key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    is_authority = x509.BasicConstraints(ca=True, path_length=0)
    (tmp_path / "ca.pem").write_bytes(certificate("Company CA", authority, authority, is_authority, signs))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private = server_key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "server.pem").write_bytes(private + certificate("maximo", server_key, authority, loopback))

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            sandbox = http.client.HTTPConnection("127.0.0.1", maximo.port)
            sandbox.request("GET", self.path, headers={"apikey": self.headers["apikey"]})
            reply = sandbox.getresponse()
            body = reply.read()
            sandbox.close()
            self.send_response_only(reply.status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}/maximo"
        server.shutdown()


def test_an_unknown_authority_is_refused_before_the_key_is_sent(doctor, behind_company_ca, maximo):
    found = failure(doctor(MAXIMO_URL=behind_company_ca))
    assert "maximo TLS:" in found
    assert "MAXIMO_CA_FILE" in found
    assert "MAXIMO_CA_FILE cannot be read" in failure(doctor(MAXIMO_URL=behind_company_ca, MAXIMO_CA_FILE="no.pem"))
    assert not maximo.requests


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "MAXIMO_CA_FILE"])
def test_a_company_authority_can_be_trusted(environment, behind_company_ca, tmp_path, variable):
    trusting = {"MAXIMO_URL": behind_company_ca, variable: str(tmp_path / "ca.pem")}
    start = run if variable == "SSL_CERT_FILE" else invoke  # A process reads the system's trust store once.
    result = start(environment | trusting, "doctor")
    assert result.returncode == 0, result.stdout
    assert "the certificate is trusted" in result.stdout
