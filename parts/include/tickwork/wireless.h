#pragma once

// Radios that move: the physical layer of a wireless network.

#include <tickwork/tickwork.h>
#include <tickwork/wireless/medium.h>
#include <tickwork/wireless/mobility.h>
#include <tickwork/wireless/radio.h>
