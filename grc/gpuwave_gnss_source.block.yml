id: gpuwave_gnss_source
label: GNSS Source
category: '[gpuwave]'
flags: [python]

parameters:
-   id: scenario
    label: Scenario file
    dtype: file_open
    default: ''
    hide: ${ 'none' if scenario else 'part' }
-   id: signals
    label: Signals
    dtype: string
    default: gps_l1ca
    options: [gps_l1ca, gps_l1ca gal_e1, gps_l1ca gps_l1c gal_e1 bds_b1c qzs_l1ca qzs_l1c, gps_l1c,
        gps_l2c, gps_l5, gal_e1, gal_e5a, gal_e5b, gal_e5, bds_b1i, bds_b1c, bds_b2a, glo_l1, glo_l2,
        qzs_l1ca, qzs_l1c, qzs_l2c, qzs_l5]
    hide: ${ 'all' if scenario else 'none' }
-   id: second_signals
    label: Second band
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'none' if second_signals else 'part' }
-   id: bands
    label: Bands in the file
    dtype: int
    default: '1'
    hide: ${ 'part' if scenario else 'all' }
-   id: nav
    label: Navigation file (optional)
    dtype: file_open
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: start
    label: Start time (optional)
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: position
    label: Position
    dtype: real_vector
    default: '35.681298, 139.766247, 10'
    hide: ${ 'all' if scenario else 'none' }
-   id: sample_rate
    label: Sample rate (S/s)
    dtype: real
    default: '2.6e6'
    hide: ${ 'all' if scenario else 'none' }
-   id: center_freq
    label: Center frequency (Hz)
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: second_center_freq
    label: Second center (Hz)
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario or not second_signals else 'part' }
-   id: duration
    label: Duration (s)
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'none' }
-   id: cn0
    label: C/N0 (dB-Hz)
    dtype: real
    default: '45'
    hide: ${ 'all' if scenario else 'none' }
-   id: format
    label: Format
    dtype: enum
    options: [fc32, sc16, sc8, sc4, sc2, sc2_msb, sc1]
    option_labels: [Complex float (fc32), 16-bit (sc16), 8-bit (sc8), 4-bit packed (sc4),
        2-bit packed (sc2), 2-bit packed from the top (sc2_msb), 1-bit packed (sc1)]
    option_attributes:
        complex: [complex, sc16, sc8, byte, byte, byte, byte]
        float: [float, short, byte, byte, byte, byte, byte]
        width: [0, 16, 8, 0, 0, 0, 0]
-   id: bits
    label: Bits used (0 for all)
    dtype: int
    default: '0'
    hide: ${ 'part' if format.width else 'all' }
-   id: real
    label: Real samples at an IF
    dtype: bool
    default: 'False'
    hide: part
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, GPU]
    hide: part
-   id: satellites
    label: Satellites (optional)
    category: Sky
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: elevation_mask
    label: Elevation mask (degrees)
    category: Sky
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: ionosphere
    label: Ionosphere
    category: Sky
    dtype: enum
    options: [klobuchar, 'off']
    option_labels: [Klobuchar, 'Off']
    hide: ${ 'all' if scenario else 'part' }
-   id: troposphere
    label: Troposphere
    category: Sky
    dtype: enum
    options: [saastamoinen, 'off']
    option_labels: [Saastamoinen, 'Off']
    hide: ${ 'all' if scenario else 'part' }
-   id: group_delay
    label: Group delays
    category: Sky
    dtype: bool
    default: 'True'
    hide: ${ 'all' if scenario else 'part' }
-   id: redate
    label: Move records to the start
    category: Sky
    dtype: enum
    options: ['off', same_sky, same_elements]
    option_labels: ['No', Same sky, Same elements]
    hide: ${ 'all' if scenario or not nav else 'part' }
-   id: leap_second
    label: Day of a leap second (optional)
    category: Sky
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: unhealthy
    label: Unhealthy satellites
    category: Sky
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: healthy
    label: Healthy satellites
    category: Sky
    dtype: string
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: motion
    label: Route file (optional)
    category: Receiver
    dtype: file_open
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: speed
    label: Speed (m/s, 0 for none)
    category: Receiver
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: heading
    label: Heading (degrees)
    category: Receiver
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario or motion or radius or not speed else 'part' }
-   id: radius
    label: Circle radius (m, 0 for a line)
    category: Receiver
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario or motion or not speed else 'part' }
-   id: clock_offset
    label: Clock offset (s)
    category: Receiver
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: clock_drift
    label: Clock drift (s/s)
    category: Receiver
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: antenna
    label: Antenna gains, zenith to nadir (dB)
    category: Receiver
    dtype: real_vector
    default: '[]'
    hide: ${ 'all' if scenario else 'part' }
-   id: range_loss
    label: Loss with range
    category: Receiver
    dtype: bool
    default: 'False'
    hide: ${ 'all' if scenario else 'part' }
-   id: levels
    label: Levels and outages
    category: Test
    dtype: raw
    default: '[]'
    hide: ${ 'all' if scenario else 'part' }
-   id: echoes
    label: Echoes
    category: Test
    dtype: raw
    default: '[]'
    hide: ${ 'all' if scenario else 'part' }
-   id: channels
    label: Manual channels
    category: Test
    dtype: raw
    default: '[]'
    hide: ${ 'all' if scenario else 'part' }
-   id: live
    label: Live
    category: Run
    dtype: bool
    default: 'False'
    hide: ${ 'none' if live else 'part' }
-   id: live_acceleration
    label: Acceleration on a command (m/s^2)
    category: Run
    dtype: real
    default: '20'
    hide: ${ 'all' if scenario or not live else 'part' }
-   id: tx_time
    label: USRP start time (s, 0 for no tags)
    category: Run
    dtype: real
    default: '0'
    hide: part
-   id: noise
    label: Noise
    category: Run
    dtype: bool
    default: 'True'
    hide: ${ 'all' if scenario else 'part' }
-   id: seed
    label: Noise seed
    category: Run
    dtype: int
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: skip
    label: Skip (s)
    category: Run
    dtype: real
    default: '0'
    hide: ${ 'all' if scenario else 'part' }
-   id: truth
    label: Truth file (optional)
    category: Run
    dtype: file_save
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: rinex_obs
    label: RINEX observations (optional)
    category: Run
    dtype: file_save
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: rinex_nav
    label: RINEX records (optional)
    category: Run
    dtype: file_save
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: nmea
    label: NMEA track (optional)
    category: Run
    dtype: file_save
    default: ''
    hide: ${ 'all' if scenario else 'part' }
-   id: truth_interval
    label: Truth interval (s)
    category: Run
    dtype: real
    default: '0.1'
    hide: ${ 'all' if scenario else 'part' }

inputs:
-   domain: message
    id: command
    optional: true

outputs:
-   dtype: ${ format.float if real else format.complex }
    multiplicity: ${ bands if scenario else 2 if second_signals else 1 }
-   domain: message
    id: status
    optional: true

asserts:
- ${ not format.width or (0 <= bits <= format.width and bits != 3) }
- ${ len(position) == 3 and -90 <= position[0] <= 90 and -180 <= position[1] <= 360 }
- ${ sample_rate == 0 or 1e5 <= sample_rate <= 2e9 }
- ${ set((signals + ' ' + second_signals).lower().replace(',', ' ').split()) <= set('gps_l1ca gps_l1c gps_l2c gps_l5 gal_e1 gal_e5a gal_e5b gal_e5 bds_b1i bds_b1c bds_b2a glo_l1 glo_l2 qzs_l1ca qzs_l1c qzs_l2c qzs_l5'.split()) }
- ${ 1 <= bands <= 16 and speed >= 0 and tx_time >= 0 }
- ${ duration >= 0 and skip >= 0 and seed >= 0 }
- ${ -20 <= cn0 <= 120 }
- ${ scenario or start in ('', 'now') or start.strip()[:4].isdigit() and (start.upper().strip().endswith(('Z', 'UTC', 'GPST')) or '+' in start or '-' in start[10:]) }
- ${ scenario or all(name[0] in 'GRECJ' and name[1:].isdigit() for name in ' '.join([satellites, healthy, unhealthy]).upper().replace(',', ' ').split()) }
- ${ scenario or (abs(clock_offset) <= 1 and abs(clock_drift) <= 1e-4) }
- ${ scenario or 0.001 <= truth_interval <= 86400 }
- ${ scenario or speed > 0 or not radius }
- ${ -90 <= elevation_mask <= 90 }
- ${ device in ('auto', 'cpu', 'cuda') or device.startswith('cuda:') }

templates:
    imports: from gnuradio import gpuwave
    make: |-
        gpuwave.gnss_source(
        % if str(scenario) != "''":
            gpuwave.scenario.load(
                ${scenario},
        % else:
            gpuwave.scenario(
                signals=${signals},
                nav=${nav} or None,
                start=${start} or None,
                position=(${position}),
                sample_rate=(${sample_rate}) or None,
          % if str(second_signals) != "''":
                bands=[
                    dict(signals=${signals}, center_freq=(${center_freq}) or None),
                    dict(signals=${second_signals}, center_freq=(${second_center_freq}) or None)],
          % else:
                center_freq=(${center_freq}) or None,
          % endif
                duration=(${duration}) or None,
                cn0=${cn0},
                satellites=${satellites} or None,
                elevation_mask=${elevation_mask},
                ionosphere='${ionosphere}',
                troposphere='${troposphere}',
                group_delay=${group_delay},
                noise=${noise},
                seed=${seed},
                skip=${skip},
                truth=${truth} or None,
                truth_interval=${truth_interval},
                leap_second=${leap_second} or None,
                unhealthy=${unhealthy} or None,
                healthy=${healthy} or None,
                motion=${motion} or None,
                rinex_obs=${rinex_obs} or None,
                rinex_nav=${rinex_nav} or None,
                nmea=${nmea} or None,
                speed=(${speed}) or None,
                radius=(${radius}) or None,
                antenna=(${antenna}),
                heading=${heading},
                clock_offset=${clock_offset},
                clock_drift=${clock_drift},
                range_loss=${range_loss},
                levels=${levels},
                echoes=${echoes},
                channels=${channels},
                live_acceleration=${live_acceleration},
                redate='${redate}',
        % endif
        % if str(live) != 'False':
                live=${live},
        % endif
        % if str(tx_time) != '0':
                tx_time=(${tx_time}) or None,
        % endif
                real=${real},
                format='${format}',
                bits=${ '(%s) or None' % bits if int(format.width) else None }),
            ${device})
    callbacks:
    - set_position((${position}))
    - set_cn0(${cn0})

documentation: |-
    Satellite signals as a receiver's antenna would get them. This is test equipment: keep the signal in a cable or a shielded box.

    Signals: a list of gps_l1ca gps_l1c gps_l2c gps_l5 gal_e1 gal_e5a gal_e5b gal_e5 bds_b1i bds_b1c bds_b2a glo_l1 glo_l2 qzs_l1ca qzs_l1c qzs_l2c qzs_l5. Type any of them, with spaces between. Signals under Second band get a second output.

    Position: latitude and longitude in degrees, and height in metres above the WGS 84 ellipsoid.

    A sample rate or center frequency of 0 suits the signals. A duration of 0 has no end.

    The block runs as fast as its reader. Give it a duration before you connect a file sink.

    Scenario file: a TOML file that takes the place of all fields but the format, the device, Live and the USRP start time.

    Navigation file: RINEX 2, 3 or 4, or a YUMA or SEM almanac, plain, .gz or .Z. Without one, a built-in constellation is used, which is valid at any date.

    Start time: 2023-01-01T12:00:00Z for UTC, 2023-01-01T12:00:00 GPST, or now. By default the file's first useful epoch.

    C/N0 applies to every satellite, before band-limiting.

    Satellites: a list such as G05,G12. By default, all above the mask.

    Route file: CSV, NMEA, GPX or KML. Without one, a speed gives a line or a circle.

    Levels, echoes and manual channels are lists of dictionaries, with times in seconds:
    [dict(satellites='G05', begin=10, end=20, on=False), dict(begin=30, end=60, ramp_to=30)]
    [dict(satellites='G05', delay_m=150, level_db=-6, phase_deg=0, doppler_hz=0)]
    [dict(satellites='G01', delay_m=2e7, doppler_hz=1000, cn0=45)]

    Live: the block keeps to real time, so that changes of position and C/N0 act within 30 ms. The command port takes a dictionary with position, velocity, cn0, on, satellites, signals and time. The status port gives the time, position and satellites each second.

    Truth file: a CSV file with each channel's pseudorange, carrier phase, Doppler and direction.

    Device: Automatic takes a GPU if there is one. Type cuda:1 for another card.

file_format: 1
