"""Nothing here is run: the commands are text for lint to read."""

import random

import pytest

from tests.lint.critic.reviews import ADVISES, BLOCKS, QUIET, command, found, script, step, weight

SITE = "- {id: ask, kind: Input, register: {x: value}, spec: {message: Which}}\n"
EMPTY = '@@ vars.yaml\nempty: ""\n'


def reset(*paths):
    return step("ResetKubeadm", force=True, removePaths=paths)


def cleanup(pattern):
    return step("ConfigureRepository", format="deb", repositories=[{"baseurl": "http://a/"}], cleanupPaths=[pattern])


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        *((reset(path), BLOCKS) for path in ("/", " // ", "/tmp/..", "{{ .vars.empty }}/")),
        *((reset(path), QUIET) for path in ("/*", "/var/lib/etcd", "/{{ .runtime.x }}", "{{ .vars.empty }}")),
        (cleanup("{{ .vars.empty }}/*"), BLOCKS),
        (cleanup("/*.list"), QUIET),
        (command("rm", "-rf", "/{{ .vars.empty }}"), BLOCKS),
        (command("sudo", "-u", "root", "env", "A=b", "timeout", "5", "/bin/rm", "--recursive", "--", "/"), BLOCKS),
        (command("bash", "-euo", "pipefail", "-c", "sudo sh -c 'rm -R /*'"), BLOCKS),
        (command("rm", "-rf", "/*"), ADVISES),
        (command("rm", "--force", "/"), QUIET),
        (command("echo", "rm", "-rf", "/"), QUIET),
        (command("chroot", "/mnt", "rm", "-rf", "/"), QUIET),
        (command("bash", "tool.sh", "-c", "rm -rf /"), QUIET),
    ],
)
def test_a_delete_of_the_root_blocks(steps, expected):
    assert weight("deletes-root", SITE, steps, EMPTY) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('rm -fr "{{ .vars.empty }}"/*', BLOCKS),
        ("set -e\r\ncd /tmp && rm -r -f \\\n  /tmp/a / 2>/dev/null", BLOCKS),
        ("umount /mnt || true; rm -rf /", BLOCKS),
        ("if true; then echo {{ .runtime.x }}; fi\nrm -rf /", BLOCKS),
        ("cat <<-'END'\n\tit's text\n\tEND\nrm -rf /", BLOCKS),
        ('if [ -n "{{ .vars.empty }}" ]; then rm -rf /{{ .vars.empty }}; fi', ADVISES),
        ('[ -n "{{ .vars.empty }}" ] &&\n rm -rf /{{ .vars.empty }}', ADVISES),
        ('[ -z "{{ .vars.empty }}" ] && exit 0\nrm -rf /{{ .vars.empty }}', ADVISES),
        ('set -e; test -n "{{ .vars.empty }}"; rm -rf /{{ .vars.empty }}', ADVISES),
        ("wipe() { rm -rf /; }", ADVISES),
        ("case a in b) rm -rf / ;; esac", ADVISES),
        ("rm -rf '/*'", ADVISES),
        ("rm -rf /$DIR /${DIR}/.. /$(cat name) /`cat name` $(pwd)/* /{{ .runtime.x }}", QUIET),
        ('{{ if eq .runtime.x "a" }}rm -rf /{{ end }}', QUIET),
        ("rm -rf /tmp/a; ls /", QUIET),
        ("rm -rf /tmp/a\ncd /", QUIET),
        ("rm -rf /tmp/a # not /", QUIET),
        ("echo ';' rm -rf / \"; rm -rf /\"", QUIET),
        ("cat <<EOF > /root/{{ .runtime.x }}\nrm -rf /\nEOF", QUIET),
        ("echo 'unclosed; rm -rf /", QUIET),
    ],
)
def test_a_script_blocks_only_where_it_is_sure_to_delete_the_root(text, expected):
    assert weight("deletes-root", SITE, script(text), EMPTY) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (reset("{{ .vars.empty }}"), ADVISES),
        (reset("/etc/{{ .vars.empty }}"), ADVISES),
        (script("rm -rf {{ .vars.empty }}"), ADVISES),
        (script("rm -rf /var/lib/{{ .vars.empty }}/*"), ADVISES),
        (script("rm -rf /var/lib/etcd/* /tmp/*"), QUIET),
        (script("find /tmp -name x | xargs rm -rf"), QUIET),
        (reset("{{ .runtime.x }}"), QUIET),
        (reset("/"), QUIET),
    ],
)
def test_an_empty_path_or_a_system_folder_is_advice(steps, expected):
    assert weight("risky-delete", SITE, steps, EMPTY) == expected


def test_no_script_without_a_recursive_rm_is_a_delete_of_the_root():
    pieces = "rm / sh -c sudo env ' \" \\ ` $( ) ( { } if fi << EOF > >> && || ; | # * cp sed tee curl docker pull"
    words = [*pieces.split(), "kubeadm", "systemctl", "service", "dnf", "tar", "\n", "\r\n", "''", "한글"]
    choose = random.Random(4).choices
    texts = (" ".join(choose(words, k=9)) for _ in range(600))
    assert found("deletes-root", *(script(text, id=f"s{number}") for number, text in enumerate(texts))) == []


@pytest.mark.parametrize(
    "steps", [reset("/{{ .vars.d }}"), command("rm", "-r", "/{{ .vars.d }}"), script("rm -r /{{ .vars.d }}")]
)
@pytest.mark.parametrize("odd", [7, 59])
def test_one_host_among_many_is_enough_and_is_the_only_one_named(steps, odd):
    folders = ["" if number == odd else f"data{number}" for number in range(60)]
    hosts = "".join(f"  n{number}: {{d: '{folder}'}}\n" for number, folder in enumerate(folders))
    (finding,) = found("deletes-root", steps, "@@ vars.yaml\nhosts:\n", hosts)
    assert (finding.severity, finding.hosts) == ("blocking", (f"n{odd}",))
