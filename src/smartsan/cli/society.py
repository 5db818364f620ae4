"""Commands that run a society: up, host, simulate."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from smartsan.cli.connection import DEFAULT_DATA, DatabaseOption, DataOption
from smartsan.cli.output import JsonOption
from smartsan.model.errors import InputError

app = typer.Typer()


def _option(name: str, help: str, **more: Any) -> Any:
    variable = "SMARTSAN_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, help=help, **more)


ScenarioFile = Annotated[
    Path | None, typer.Argument(metavar="[SCENARIO.toml]", envvar="SMARTSAN_SCENARIO")
]
Objects = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Put the people among these places.")
]
Empty = Annotated[bool, _option("empty", "Start with nobody and nothing, for real use.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Decides the city and its people.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Log every message too.")]
Hosts = Annotated[int, _option("hosts", "How many hosts share the users.", min=1, max=256)]
Port = Annotated[int, _option("port", "Of the HTTP API.", min=0, max=65535)]
Bind = Annotated[str, _option("bind", "The HTTP API's address.", metavar="ADDRESS")]
XmppPort = Annotated[int, _option("xmpp-port", "Of the embedded server.", min=0, max=65535)]
Xmpp = Annotated[str | None, _option("xmpp", "An existing server.", metavar="HOST:PORT[,...]")]
XmppDomain = Annotated[str | None, _option("xmpp-domain", "By default the first host's name.")]
XmppCa = Annotated[
    Path | None,
    _option("xmpp-ca", "The certificate to trust for it.", exists=False, metavar="FILE"),
]
Origins = Annotated[
    list[str] | None, _option("cors-origin", "A site whose pages may call the API.", metavar="URL")
]


class Kind(StrEnum):
    platform = "platform"
    agents = "agents"
    iot_sim = "iot_sim"
    web = "web"
    xmpp = "xmpp"


@app.command()
def up(
    scenario: ScenarioFile = None,
    objects: Objects = None,
    empty: Empty = False,
    data: DataOption = DEFAULT_DATA,
    hosts: Hosts = 1,
    port: Port = 8080,
    bind: Bind = "127.0.0.1",
    xmpp_port: XmppPort = 5222,
    xmpp: Xmpp = None,
    xmpp_domain: XmppDomain = None,
    xmpp_ca: XmppCa = None,
    database: DatabaseOption = None,
    cors_origin: Origins = None,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="DURATION", help="Stop this long after ready.")
    ] = None,
    seed: Seed = None,
    verbose: Verbose = False,
    as_json: JsonOption = False,
) -> None:
    """Run the society: a demo city, unless told otherwise."""
    import asyncio

    from smartsan.cli.console import CalmLog
    from smartsan.cli.dashboard import offer_link
    from smartsan.cli.launcher import Launcher
    from smartsan.cli.ports import listen, parse_addresses
    from smartsan.formats.scenarios import read_scenario
    from smartsan.model.times import parse_duration
    from smartsan.platform.data_folder import DataFolder

    seconds = None if duration is None else parse_duration(duration)
    city = read_scenario(scenario, objects or (), empty, seed).city
    if city.simulated and city.objects:
        from smartsan.formats.objects import read_objects

        read_objects(city.objects)  # so that a bad file gives one message, and claims no folder
    folder = DataFolder(data)
    folder.lock("up")
    commands: dict[str, list[str]] = {}
    with listen(bind, port, "--port") as http:
        port = http.getsockname()[1]
        if xmpp is None:
            with listen("127.0.0.1", xmpp_port, "--xmpp-port") as server:
                xmpp_port = server.getsockname()[1]
            commands["xmpp"] = ["host", "xmpp", f"--data={data}", f"--xmpp-port={xmpp_port}"]
            xmpp, xmpp_domain, xmpp_ca = f"127.0.0.1:{xmpp_port}", "localhost", None
    parse_addresses(xmpp)
    given = {"data": data, "hosts": hosts, "xmpp": xmpp, "xmpp-domain": xmpp_domain}
    given |= {"xmpp-ca": xmpp_ca, "seed": seed, "port": port, "bind": bind}
    shared = [f"--{name}={value}" for name, value in given.items() if value is not None]
    shared += [f"--objects={file}" for file in objects or ()]
    shared += [f"--cors-origin={origin}" for origin in cors_origin or ()]
    shared += ["--json"] + ["--empty"] * empty + ["--verbose"] * verbose
    shared += [str(scenario.absolute())] if scenario else []
    commands["platform"] = ["host", "platform", *shared]
    for index in range(hosts):
        commands[f"agents-{index}"] = ["host", "agents", f"--index={index}", *shared]
    commands["iot-sim"] = ["host", "iot_sim", *shared]
    launcher = Launcher(
        commands,
        {"SMARTSAN_DATABASE": database} if database else {},  # its password stays out of `ps`
        None if as_json else CalmLog(),
        lambda ready: offer_link(ready["url"], folder.admin_token()),
    )
    raise typer.Exit(asyncio.run(launcher.run(seconds)))


@app.command()
def host(
    kind: Annotated[Kind, typer.Argument(help="`web` is one more HTTP front; `xmpp` the server.")],
    scenario: ScenarioFile = None,
    index: Annotated[int, _option("index", "Which agents or web host this is.", min=0)] = 0,
    objects: Objects = None,
    empty: Empty = False,
    data: DataOption = DEFAULT_DATA,
    hosts: Hosts = 1,
    port: Port = 8080,
    bind: Bind = "127.0.0.1",
    xmpp_port: XmppPort = 5222,
    xmpp: Xmpp = None,
    xmpp_domain: XmppDomain = None,
    xmpp_ca: XmppCa = None,
    database: DatabaseOption = None,
    cors_origin: Origins = None,
    seed: Seed = None,
    verbose: Verbose = False,
    as_json: JsonOption = False,
) -> None:
    """Run one host. `up` and compose start these."""
    from smartsan.cli.console import console
    from smartsan.cli.hosting import Http, run_host, run_to_the_end
    from smartsan.cli.ports import parse_addresses
    from smartsan.formats.scenarios import read_scenario
    from smartsan.platform.connection import Server
    from smartsan.platform.data_folder import DataFolder
    from smartsan.platform.process import Placement

    folder = DataFolder(data)
    if kind is Kind.xmpp:
        from smartsan.platform.embedded_server import serve

        run_to_the_end(serve(folder.path / "xmpp", xmpp_port))
    if xmpp_ca is not None and not xmpp_ca.is_file():
        raise InputError(f"--xmpp-ca {xmpp_ca}: there is no such file")
    addresses = parse_addresses(xmpp or f"127.0.0.1:{xmpp_port}")
    server = Server.at(addresses, xmpp_domain, xmpp_ca)
    placement = Placement(folder, server, database or None, hosts)
    settings = read_scenario(scenario, objects or (), empty, seed)
    http = Http(bind, port, cors_origin or ())
    run_to_the_end(
        run_host(kind.value, index, placement, settings, http, console(as_json), verbose)
    )


@app.command()
def simulate(
    scenario: ScenarioFile = None,
    objects: Objects = None,
    duration: Annotated[
        str, typer.Option("--for", metavar="DURATION", help="In the city's time.")
    ] = "2d",
    seed: Seed = None,
    verbose: Verbose = False,
    as_json: JsonOption = False,
) -> None:
    """Run the same society in virtual time. The same seed gives the same output."""
    from smartsan.cli.console import console
    from smartsan.formats.scenarios import read_scenario
    from smartsan.iot_sim import simulation
    from smartsan.model.times import parse_duration

    seconds, settings = parse_duration(duration), read_scenario(scenario, objects or (), seed=seed)
    simulation.simulate(settings, seconds, console(as_json, virtual_time=True), verbose)
