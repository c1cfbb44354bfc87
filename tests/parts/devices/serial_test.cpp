#include <numeric>
#include <thread>

#include "rig.h"

namespace devices {
namespace {

using support::mentions;
using Serial = DeviceTest;

tw::os::Descriptor openTerminal(const std::string& path) { return {open(path.c_str(), O_RDWR | O_NOCTTY), "open"}; }

TEST_F(Serial, APtyPassesEveryByteToEachProgramThatOpensItAndReplays) {
    const std::string symlink = path + ".pty";
    Bench<tw::SerialPort> bench{live() + fmt::format("**.symlink = \"{}\"", symlink)};
    bench.echo();
    EXPECT_EQ(std::filesystem::read_symlink(symlink), bench.device.getDevicePath());
    bench.sim.processEvent(bench.device.in, "for nobody");
    std::string everyByte(256, '\0');
    std::iota(everyByte.begin(), everyByte.end(), '\0');
    {
        const tw::os::Descriptor terminal = openTerminal(symlink);
        support::writeAll(terminal.get(), everyByte);
        EXPECT_EQ(bench.readFrom(terminal.get()), everyByte);
        bench.sim.processEvent(bench.device.in, "left unread");
    }
    bench.await("-1");
    {
        const tw::os::Descriptor silent = openTerminal(symlink);
        bench.await("+2");
        bench.sim.processEvent(bench.device.in, "fresh");
        EXPECT_EQ(bench.readFrom(silent.get()), "fresh");
    }
    bench.await("-2");
    support::writeAll(openTerminal(symlink).get(), "in passing");
    bench.await("-3");
    EXPECT_EQ(bench.rig.log, (Log{"+1", everyByte, "-1", "+2", "-2", "+3", "in passing", "-3"}));
    EXPECT_EQ(bench.warnings, "");
    expectReplays(bench);
    EXPECT_FALSE(std::filesystem::is_symlink(symlink));
}

TEST_F(Serial, ADeviceIsSetUpEachTimeThatItIsPluggedIn) {
    const std::string name = path + ".tty";
    Bench<tw::SerialPort> bench{live() + fmt::format("**.device = \"{}\"\n**.baud = 9600\n**.format = \"8N2\"", name)};
    bench.echo();
    EXPECT_THAT(std::exchange(bench.warnings, {}), mentions(name, "No such file", "trying again"));
    for (const std::string round : {"1", "2"}) {
        {
            const support::Pty hardware;
            std::filesystem::create_symlink(hardware.getPath(), name);
            bench.await("+" + round);
            std::filesystem::remove(name);
            termios settings{};
            tcgetattr(hardware.getMaster(), &settings);
            EXPECT_EQ(cfgetospeed(&settings), speed_t{B9600});
            EXPECT_NE(settings.c_cflag & CSTOPB, 0U);
            support::writeAll(hardware.getMaster(), "ping\r");
            EXPECT_EQ(bench.readFrom(hardware.getMaster()), "ping\r");
        }
        bench.await("-" + round);
    }
    EXPECT_EQ(bench.rig.log, (Log{"+1", "ping\r", "-1", "+2", "ping\r", "-2"}));
    EXPECT_EQ(bench.warnings, "");
    expectReplays(bench);
}

TEST_F(Serial, ADeviceIsLockedChecksParityAndHasItsSettingsReadBack) {
    const support::Pty hardware;
    const std::string lines = fmt::format("**.device = \"{}\"\n**.format = \"7E1\"", hardware.getPath());
    Bench<tw::SerialPort> bench{lines};
    termios settings{};
    tcgetattr(hardware.getMaster(), &settings);
    EXPECT_NE(settings.c_iflag & INPCK, 0U);
    EXPECT_THAT(bench.warnings, mentions("ignores the data bits and the parity"));
    EXPECT_THAT(errorAtStart<tw::SerialPort>(lines), mentions(hardware.getPath(), "in use"));
}

TEST_F(Serial, EachClientCanOpenThePtyWithItsOwnParity) {
    Bench<tw::SerialPort> bench{"**.baud = 9600\n**.format = \"8E1\""};
    for (const std::string round : {"1", "2"}) {
        {
            const tw::os::Descriptor terminal = openTerminal(bench.device.getDevicePath());
            termios settings{};
            tcgetattr(terminal.get(), &settings);
            cfmakeraw(&settings);
            settings.c_cflag |= PARENB;
            EXPECT_EQ(tcsetattr(terminal.get(), TCSANOW, &settings), 0);
            support::writeAll(terminal.get(), round);
        }
        bench.await("-" + round);
    }
}

TEST_F(Serial, ALineThatIsNotReadDropsWholeMessagesWithOneWarning) {
    Bench<tw::SerialPort> bench{"scheduler-class = RealTimeScheduler\n**.sendLimit = 10kB"};
    const tw::os::Descriptor terminal = openTerminal(bench.device.getDevicePath());
    for (int i = 0; i < 300; ++i) bench.sim.processEvent(bench.device.in, std::string(999, 'x') + '\n');
    EXPECT_THAT(std::exchange(bench.warnings, {}), mentions("sendLimit"));
    std::string received;
    // The first may still find the line full.
    while (received.find("end") == std::string::npos && !HasFailure()) {
        received += bench.readFrom(terminal.get());
        bench.sim.processEvent(bench.device.in, "end");
    }
    EXPECT_EQ(received.find("end") % 1000, 0U);
    EXPECT_LT(received.size(), 300'000U);
}

TEST_F(Serial, ASlowReaderGetsTheRestAtTheEnd) {
    Bench<tw::SerialPort> bench{"scheduler-class = RealTimeScheduler"};
    const tw::os::Descriptor terminal = openTerminal(bench.device.getDevicePath());
    bench.sim.processEvent(bench.device.in, std::string(80, 'x'));
    int received = 0;
    {
        const std::jthread reader{[&] {
            for (char byte = 0; read(terminal.get(), &byte, 1) == 1; ++received) std::this_thread::sleep_for(5ms);
        }};
        bench.sim.finish();
    }
    EXPECT_EQ(received, 80);
    EXPECT_EQ(bench.warnings, "");
}

TEST_F(Serial, WhatAPtysPeerNeverReadsGetsAWarning) {
    for (const bool isDeleted : {true, false}) {
        Bench<tw::SerialPort> bench{"scheduler-class = RealTimeScheduler"};
        const tw::os::Descriptor terminal = openTerminal(bench.device.getDevicePath());
        bench.sim.processEvent(bench.device.in, "unread");
        isDeleted ? void(bench.sim.processEvent(bench.rig.unplug, 0)) : bench.sim.finish();
        EXPECT_THAT(bench.warnings, mentions("6 bytes", "never read"));
    }
}

TEST_F(Serial, ASymlinkIsReplacedOnlyIfItsPtyIsGone) {
    const std::string symlink = path + ".pty";
    const std::string line = fmt::format("**.symlink = \"{}\"", symlink);
    // The number of the pty that is gone has been given to another.
    {
        const support::Pty older;
        std::filesystem::create_symlink(older.getPath(), symlink);
        std::this_thread::sleep_for(30ms);  // Files' times are coarse.
    }
    const support::Pty younger;
    const Bench<tw::SerialPort> first{line};
    EXPECT_THAT(errorAtStart<tw::SerialPort>(line), mentions(symlink, "is using"));
    EXPECT_EQ(std::filesystem::read_symlink(symlink), first.device.getDevicePath());
}

TEST_F(Serial, RefusesWrongSettingsAndSparesAFileAtTheSymlink) {
    std::ofstream{path} << "precious";
    for (const auto& [line, words] :
         std::vector<std::pair<std::string, std::string>>{{"baud = 13", "standard rate"},
                                                          {"format = \"9N1\"", "8N1"},
                                                          {"flowControl = \"rts\"", "hardware"},
                                                          {"sendLimit = -1B", "negative"},
                                                          {fmt::format("device = \"{}\"", path), "as a serial port"},
                                                          {fmt::format("symlink = \"{}\"", path), "exists"}}) {
        EXPECT_THAT(errorAtStart<tw::SerialPort>("**." + line), mentions(words, "device"));
    }
    EXPECT_EQ(load(), "precious");
}

}  // namespace
}  // namespace devices
