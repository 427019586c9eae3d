import matplotlib

from made_up import run, unwritten, words


def test_figures_can_be_read_in_print():
    names = [f"entrant {n}/" + "long/" * n for n in [*range(24), 300]]
    report = unwritten(run(name, n, [1, None][n]) for name in names for n in (0, 1))
    with matplotlib.rc_context({"text.usetex": True, "font.size": 3}):
        cactus = report.figure("cactus", columns=1)
        assert "time limit 10 s" in words(cactus)
    curves = cactus.legends[0].legend_handles
    assert len({(line.get_color(), line.get_marker()) for line in curves}) == len(names)
    assert len({(line.get_marker(), line.get_linestyle()) for line in curves[:6]}) == 6
    scatter = report.scatter(names[24], names[23])
    assert {"failed", "limit 10 s"} <= words(scatter) and "<svg" in scatter._repr_svg_()
    for figure in (cactus, scatter, report.figure("scatter_4", 1), report.figure("phases", 1)):
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.min) > -0.02 and drawn.x1 < width + 0.02 and drawn.y1 < height + 0.02
