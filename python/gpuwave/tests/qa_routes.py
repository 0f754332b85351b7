# SPDX-License-Identifier: GPL-3.0-or-later
"""Routes in each format, as people save them."""

import pathlib

import numpy as np
from gnuradio import gpuwave

import support

POINTS = [(t, 48.1 + 1e-4 * t, -11.5 + 2e-5 * t * t, 500.0 + t) for t in (0, 0.5, 1, 2, 2.5, 3)]


def rows(form, points=POINTS):
    return "".join(form.format(*point) + "\n" for point in points)


def sentence(body):
    return f"${body}*{np.bitwise_xor.reduce(list(body.encode())):02X}\r\n"


def nmea(point, kind="GGA"):
    clock = f"2359{58 + point[0]:05.2f}" if point[0] < 2 else f"0000{point[0] - 2:05.2f}"
    place = f"48{(point[1] - 48) * 60:011.8f},N,011{(-point[2] - 11) * 60:011.8f},W"
    return sentence(
        f"GNGGA,{clock},{place},1,8,1,{point[3] - 40},M,40,M,,"
        if kind == "GGA"
        else f"GNRMC,{clock},A,{place},0,0,310524,,"
    )


class Routes(support.Case):
    def track_of(self, text, **keys):
        """Rows of latitude, longitude and height, each half second."""
        pathlib.Path("route").write_text(text)
        self.truth_of(motion="route", nmea="track", truth_interval=0.5, satellites="G01", **keys)
        fields = [
            line.split(",")
            for line in pathlib.Path("track").read_text().splitlines()
            if "GGA" in line
        ]
        return np.array(
            [
                [
                    float(f[2][:2]) + float(f[2][2:]) / 60,
                    -float(f[4][:3]) - float(f[4][3:]) / 60,
                    float(f[9]),
                ]
                for f in fields
            ]
        )

    def test_every_format_gives_the_same_track(self):
        plain = rows("{},{},{},{}")
        expected = self.track_of(plain)
        np.testing.assert_allclose(expected[[0, 1, 2, 4, 5, 6]], np.array(POINTS)[:, 1:], atol=1e-8)
        stamp = "2024-05-31T10:00:0{0:.1f}Z"
        for number, text in enumerate(
            [
                "\ufeffMy drive\n\nTime (s);Latitude;Longitude;Altitude [m]\r\n"
                + plain.replace(",", ";").replace(".", ",")
                + ";;;\n",
                "lon,lat,speed,t,height\n" + rows('"{2}","{1}",9,{0},{3}'),
                rows("  {}\t{}\t{}\t{}"),
                rows("{} {}   {} {}"),
                "# note\n" + plain + rows("{},{},{},{}", POINTS[-1:]),
                rows(stamp + ",{1},{2},{3}"),
                "".join(map(nmea, POINTS)),
                "".join(
                    nmea(point) + sentence("GNGGA,,,,,,0,,,,,,,,") + nmea(POINTS[0])[:-4] + "00\n"
                    for point in POINTS
                ),
                "<gpx><trk><trkseg>"
                + rows(
                    '<trkpt lat="{1}" lon="{2}"><ele>{3}</ele><time>' + stamp + "</time></trkpt>"
                )
                + "</trkseg></trk></gpx>",
                "<kml><gx:Track>"
                + rows("<when>" + stamp + "</when>")
                + rows("<gx:coord>{2} {1} {3}</gx:coord>")
                + "</gx:Track></kml>",
                pathlib.Path("track").read_text(),
            ]
        ):
            with self.subTest(number):
                np.testing.assert_allclose(
                    self.track_of(text)[:7] * [1e5, 1e5, 1],
                    expected * [1e5, 1e5, 1],
                    atol=2e-3,
                    rtol=0,
                )

    def test_a_route_with_no_times_takes_a_speed(self):
        points = "-11,48,0 -11, 48.001 -11,48.002,0"
        line = f"<kml><LineString><coordinates>{points}</coordinates></LineString></kml>"
        np.testing.assert_allclose(
            np.diff(self.track_of(line, speed=100)[:, 0]) * 111190, [50] * 4, atol=0.1
        )
        with self.assertRaisesRegex(ValueError, "needs a speed"):
            self.track_of(line)

    def test_a_dated_route_starts_at_its_date_unless_told(self):
        pathlib.Path("route").write_text(
            "".join(nmea(point, "RMC") + nmea(point) for point in POINTS)
        )
        for start, expected in [
            (None, "2024-05-31T23:59:58Z"),
            ("2020-01-01Z", "2020-01-01T00:00:00Z"),
        ]:
            source = gpuwave.gnss_source(gpuwave.scenario(motion="route", start=start), "cpu")
            self.assertEqual((source.start_time(), source.duration()), (expected, 3.5))

    def test_a_line_and_a_circle_have_their_speed(self):
        for keys in (dict(heading=120), dict(radius=-50)):
            self.truth_of(speed=18.52, duration=2, nmea="track", satellites="G01", **keys)
            motions = [
                line.split(",")[7:9]
                for line in pathlib.Path("track").read_text().splitlines()
                if "RMC" in line
            ]
            self.assertEqual({speed for speed, _ in motions}, {"36.000"})
            self.assertAlmostEqual(
                float(motions[10][1]), keys.get("heading", 270 - np.degrees(18.52 / 50)), delta=0.01
            )

    def test_faults_name_their_line_and_cause(self):
        for text, keys, message in [
            ("0,48,11,0\n1,48,x,0", {}, "route:2: 'x' is not a number"),
            ("0,48,11,0\n\n1,48,11", {}, "route:3: it has 3 columns"),
            ("1,48,11,0\n0,48,11,0", {}, "route:2: the time 0"),
            ("0,98,11,0", {}, "route:1: latitude 98"),
            ("0,4000,4000,3000", {}, "route:1: as ECEF"),
            ("0,48,11,0\n1,49,11,0", {}, "speed at 1 s"),
            ("hello", {}, "no position"),
            ("<gpx>\n<trkpt lat='1' lon='2'>\n</gpx>", {}, "route:3: "),
            ("<gpx>\n<wpt lat='1'/></gpx>", {}, "route:2: a number is missing"),
            (rows("{},{},{},{}"), dict(duration=10), "lasts 3.5 s"),
            (rows("{},{},{},{}"), dict(position=(1, 2, 3)), "one or the other"),
        ]:
            pathlib.Path("route").write_text(text)
            with self.assertRaisesRegex(ValueError, message):
                gpuwave.gnss_source(gpuwave.scenario(motion="route", **keys), "cpu")


if __name__ == "__main__":
    support.main()
