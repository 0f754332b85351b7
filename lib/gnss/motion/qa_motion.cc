// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/motion/trajectory.h"
#include "testing/harness.h"

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

namespace {

//! Sampled far more finely than any of its points or commands.
void assert_smooth(const trajectory& path, double until_s, double most_m_s2)
{
    for (int step = -10; step < until_s * 100; ++step) {
        const vector3 acceleration = path.acceleration_at(step * 0.01);
        CPPUNIT_ASSERT_LESS(most_m_s2, acceleration.length());
        CPPUNIT_ASSERT_LESS(0.2 * most_m_s2,
                            (path.acceleration_at(step * 0.01 + 0.01) - acceleration).length());
    }
}

} // namespace

GPUWAVE_TEST(gnss, a_route_follows_a_curve_from_uneven_points)
{
    const trajectory_pointer circle = make_circle({35, 137, 100}, 100, 20);
    std::mt19937 random(1);
    std::vector<route_point> points{{0, circle->at(0)}};
    while (*points.back().t_s < 60) {
        const double t_s = *points.back().t_s + 0.1 + double(random() % 200) / 1000;
        points.push_back({t_s, circle->at(t_s)});
    }
    const trajectory_pointer route = make_route(points);
    for (int step = 0; step < 6000; ++step) {
        CPPUNIT_ASSERT_LESS(1e-3, (route->at(step * 0.01) - circle->at(step * 0.01)).length());
    }
    assert_smooth(*route, 60, 4.5);
}

GPUWAVE_TEST(gnss, a_route_crosses_a_gap_without_swinging_out)
{
    const site place(10, 20, 0);
    std::vector<route_point> points;
    for (const double first_s : {0, 600}) {
        for (int step = 0; step < 50; ++step) {
            points.push_back({first_s + 0.1 * step, place.position + place.east * (0.3 * step) +
                                                        place.north * first_s});
        }
    }
    const trajectory_pointer route = make_route(points);
    for (int t_s = 0; t_s < 604; ++t_s) {
        CPPUNIT_ASSERT_DOUBLES_EQUAL(7, (route->at(t_s) - place.position).dot(place.east), 16);
    }
    for (const route_point& point : points) {
        CPPUNIT_ASSERT_LESS(1e-6, (route->at(*point.t_s) - point.position).length());
    }
    assert_smooth(*route, 604, 1.1);
}

GPUWAVE_TEST(gnss, a_course_keeps_its_height_and_speed)
{
    const trajectory_pointer course = make_course({50, 0, 10000}, {200, 150, 0});
    CPPUNIT_ASSERT_DOUBLES_EQUAL(10000, site(course->at(36000)).height_m, 1e-3);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(250, course->velocity_at(36000).length(), 0.01);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(200, course->velocity_at(0).dot(site(50, 0, 0).east), 0.01);
}

GPUWAVE_TEST(gnss, commands_steer_smoothly_to_their_goal)
{
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit(-1, 1);
    trajectory_pointer path = make_course({10, 20, 0});
    for (int i = 0; i < 20; ++i) {
        const std::optional<site> position =
            i % 2 == 0 ? std::optional(site(10 + 1e-3 * unit(random), 20, 0)) : std::nullopt;
        path =
            steered(path, i + unit(random) / 2 + 1, position,
                    i % 2 == 0 ? std::nullopt
                               : std::optional(vector3{9 * unit(random), 9 * unit(random), 0}),
                    10, 0);
    }
    const site goal(10.01, 20, 50);
    path = steered(path, 30, goal, vector3{}, 10, 0);
    assert_smooth(*path, 70, 25);
    CPPUNIT_ASSERT_LESS(1e-6, (path->at(70) - goal.position).length());
}
