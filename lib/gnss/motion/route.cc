// SPDX-License-Identifier: GPL-3.0-or-later
// A cubic spline through each stretch of regular points. One spline through all would swing far
// out in a gap, so those are crossed in a straight line, with a smooth turn at each end.
#include "gnss/motion/trajectory.h"

namespace gr::gpuwave::gnss {

namespace {

//! A step this many times as long as its neighbour is a gap.
constexpr double gap_ratio = 4;
//! How hard the receiver may turn as it enters or leaves a gap.
constexpr double gap_acceleration_m_s2 = 1;

class route : public trajectory
{
public:
    explicit route(const std::vector<route_point>& points)
    {
        for (const route_point& point : points) {
            d_nodes.push_back({point.t_s.value(), point.position});
        }
        size_t first = 0;
        for (size_t i = 0; i < d_nodes.size(); ++i) {
            const bool is_last = i + 1 == d_nodes.size();
            if (is_last || step_s(i) > gap_ratio * shortest_neighbour_s(i)) {
                fit_spline(first, i);
                d_nodes[i].begins_gap = true;
                first = i + 1;
            }
            d_top_speed_m_s = std::max(d_top_speed_m_s, is_last ? 0 : 2 * slope(i).length());
        }
    }

    vector3 at(double t_s) const override
    {
        const auto after =
            std::partition_point(d_nodes.begin(), d_nodes.end(),
                                 [&](const node& tried) { return tried.t_s <= t_s; });
        if (after == d_nodes.begin() || after == d_nodes.end()) {
            const node& end = after == d_nodes.begin() ? d_nodes.front() : d_nodes.back();
            const double beyond_s = t_s - end.t_s;
            return end.position + (end.velocity + end.acceleration * (beyond_s / 2)) * beyond_s;
        }
        // Over a whole step these two offsets from the chord give back the spline.
        const size_t i = after - d_nodes.begin() - 1;
        const vector3 chord = slope(i);
        const auto offset = [&](const node& end, double direction) {
            const vector3 excess = (end.velocity - chord) * direction;
            const double settle_s = d_nodes[i].begins_gap
                                        ? std::max(shortest_neighbour_s(i),
                                                   4 * excess.length() / gap_acceleration_m_s2)
                                        : step_s(i);
            return fading_offset{{}, excess, end.acceleration, std::min(settle_s, step_s(i))}
                .at((t_s - end.t_s) * direction);
        };
        return d_nodes[i].position + chord * (t_s - d_nodes[i].t_s) + offset(d_nodes[i], 1) +
               offset(*after, -1);
    }

    double top_speed_m_s() const override { return d_top_speed_m_s; }

private:
    struct node {
        double t_s;
        vector3 position;
        vector3 velocity = {};
        vector3 acceleration = {};
        bool begins_gap = false;
    };

    double step_s(size_t i) const { return d_nodes[i + 1].t_s - d_nodes[i].t_s; }
    vector3 slope(size_t i) const
    {
        return (d_nodes[i + 1].position - d_nodes[i].position) * (1 / step_s(i));
    }
    double shortest_neighbour_s(size_t i) const
    {
        return std::min(step_s(i > 0 ? i - 1 : i), step_s(i + 2 < d_nodes.size() ? i + 1 : i));
    }

    //! By Thomas's algorithm. Each end has the acceleration of the node beside it.
    void fit_spline(size_t first, size_t last)
    {
        std::vector<double> upper(last - first + 1, -1);
        for (size_t i = first + 1; i < last; ++i) {
            const double pivot = 2 * (step_s(i - 1) + step_s(i)) -
                                 step_s(i - 1) * upper[i - 1 - first] +
                                 (i + 1 == last ? step_s(i) : 0);
            upper[i - first] = i + 1 == last ? 0 : step_s(i) / pivot;
            d_nodes[i].acceleration =
                ((slope(i) - slope(i - 1)) * 6 - d_nodes[i - 1].acceleration * step_s(i - 1)) *
                (1 / pivot);
        }
        if (last == first) {
            return;
        }
        d_nodes[last].acceleration = d_nodes[last - 1].acceleration;
        for (size_t i = last; i-- > first;) {
            node& own = d_nodes[i];
            own.acceleration =
                own.acceleration - d_nodes[i + 1].acceleration * upper[i - first];
            own.velocity = slope(i) - (own.acceleration * 2 + d_nodes[i + 1].acceleration) *
                                          (step_s(i) / 6);
        }
        d_nodes[last].velocity =
            slope(last - 1) + d_nodes[last].acceleration * (step_s(last - 1) / 2);
    }

    std::vector<node> d_nodes;
    double d_top_speed_m_s = 0;
};

} // namespace

trajectory_pointer make_route(const std::vector<route_point>& points)
{
    return std::make_shared<route>(points);
}

} // namespace gr::gpuwave::gnss
