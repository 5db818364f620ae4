import subprocess

from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from servers import PLATFORM


def make(folder, name):
    command = [PLATFORM / "make-certificate", name, folder / "key", folder / "certificate"]
    return subprocess.Popen(command)


def read(folder):
    certificate = x509.load_pem_x509_certificate((folder / "certificate").read_bytes())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return certificate, names.get_values_for_type(x509.DNSName)


def test_nodes_that_start_together_get_one_private_key_and_its_certificate(tmp_path):
    assert [node.wait() for node in [make(tmp_path, "localhost") for _ in range(4)]] == [0] * 4
    key = load_pem_private_key((tmp_path / "key").read_bytes(), None)
    assert read(tmp_path)[0].public_key() == key.public_key()
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


def test_the_certificate_stays_until_the_domain_changes(tmp_path):
    make(tmp_path, "localhost").wait()
    first = read(tmp_path)
    make(tmp_path, "localhost").wait()
    assert read(tmp_path) == first
    make(tmp_path, "xmpp.example.org").wait()
    assert read(tmp_path)[1] == ["xmpp.example.org"]
