#pragma once

#include <cstdint>

namespace voxql::io {

struct DicomTag {
  /// How its values are stored, which a file with implicit representations does not say.
  enum ValueForm { decimals, text, uint16, uint32, float32, float64, bytes, items };

  std::uint32_t code;
  ValueForm form;
};

namespace tag {

using enum DicomTag::ValueForm;

// What a file is.
constexpr DicomTag storageClass{0x00020002, text};
constexpr DicomTag transferSyntax{0x00020010, text};
constexpr DicomTag imageType{0x00080008, text};
constexpr DicomTag sopClass{0x00080016, text};
constexpr DicomTag instanceUid{0x00080018, text};
constexpr DicomTag modality{0x00080060, text};
constexpr DicomTag seriesDescription{0x0008103e, text};
constexpr DicomTag seriesUid{0x0020000e, text};
constexpr DicomTag seriesNumber{0x00200011, decimals};
constexpr DicomTag instanceNumber{0x00200013, decimals};
constexpr DicomTag imagesInAcquisition{0x00201002, decimals};
constexpr DicomTag slideColumns{0x00480006, uint32};
constexpr DicomTag slideRows{0x00480007, uint32};
constexpr DicomTag sharedGroups{0x52009229, items};
constexpr DicomTag frameGroups{0x52009230, items};

// Where its frames lie.
constexpr DicomTag sliceThickness{0x00180050, decimals};
constexpr DicomTag spacingBetweenSlices{0x00180088, decimals};
constexpr DicomTag imagerPixelSpacing{0x00181164, decimals};
constexpr DicomTag sliceLocations{0x00182005, decimals};
constexpr DicomTag scannedPixelSpacing{0x00182010, decimals};
constexpr DicomTag position{0x00200032, decimals};
constexpr DicomTag orientation{0x00200037, decimals};
constexpr DicomTag positionInVolume{0x00209301, float64};
constexpr DicomTag pixelSpacing{0x00280030, decimals};
constexpr DicomTag detectors{0x00540022, items};
constexpr DicomTag sliceVector{0x00540080, uint16};
constexpr DicomTag imagePlaneSpacing{0x30020011, decimals};
constexpr DicomTag frameOffsets{0x3004000c, decimals};

// The regions of an ultrasound image.
constexpr DicomTag regions{0x00186011, items};
constexpr DicomTag regionFormat{0x00186012, uint16};
constexpr DicomTag regionDataType{0x00186014, uint16};
constexpr DicomTag regionLeft{0x00186018, uint32};
constexpr DicomTag regionTop{0x0018601a, uint32};
constexpr DicomTag regionRight{0x0018601c, uint32};
constexpr DicomTag regionBottom{0x0018601e, uint32};
constexpr DicomTag regionUnitX{0x00186024, uint16};
constexpr DicomTag regionUnitY{0x00186026, uint16};
constexpr DicomTag regionStepX{0x0018602c, float64};
constexpr DicomTag regionStepY{0x0018602e, float64};

// What tells apart frames that lie at one position.
constexpr DicomTag acquisitionDate{0x00080022, text};
constexpr DicomTag acquisitionDateTime{0x0008002a, text};
constexpr DicomTag acquisitionTime{0x00080032, text};
constexpr DicomTag contentTime{0x00080033, text};
constexpr DicomTag echoTime{0x00180081, decimals};
constexpr DicomTag echoNumber{0x00180086, decimals};
constexpr DicomTag triggerTime{0x00181060, decimals};
constexpr DicomTag frameTime{0x00181063, decimals};
constexpr DicomTag frameTimeVector{0x00181065, decimals};
constexpr DicomTag primaryAngleVector{0x00182003, decimals};
constexpr DicomTag secondaryAngleVector{0x00182004, decimals};
constexpr DicomTag frameDateTime{0x00189074, text};
constexpr DicomTag effectiveEchoTime{0x00189082, float64};
constexpr DicomTag bValue{0x00189087, float64};
constexpr DicomTag acquisitionNumber{0x00200012, decimals};
constexpr DicomTag temporalPosition{0x00200100, decimals};
constexpr DicomTag temporalPositionCount{0x00200105, decimals};
constexpr DicomTag temporalIndex{0x00209128, uint32};
constexpr DicomTag cardiacDelay{0x00209153, float64};
constexpr DicomTag dimensionIndices{0x00209157, uint32};
constexpr DicomTag cardiacPhase{0x00209241, float32};
constexpr DicomTag respiratoryPhase{0x00209245, float32};
constexpr DicomTag energyWindowVector{0x00540010, uint16};
constexpr DicomTag detectorVector{0x00540020, uint16};
constexpr DicomTag phaseVector{0x00540030, uint16};
constexpr DicomTag rotationVector{0x00540050, uint16};
constexpr DicomTag heartbeatVector{0x00540060, uint16};
constexpr DicomTag timeSlotVector{0x00540070, uint16};
constexpr DicomTag angularViewVector{0x00540090, uint16};
constexpr DicomTag timeSliceVector{0x00540100, uint16};
constexpr DicomTag frameReferenceTime{0x00541300, decimals};

// Segmentations.
constexpr DicomTag segmentationType{0x00620001, text};
constexpr DicomTag segments{0x00620002, items};
constexpr DicomTag segmentNumber{0x00620004, uint16};
constexpr DicomTag segmentLabel{0x00620005, text};
constexpr DicomTag segmentOfFrame{0x0062000b, uint16};

// Pixels. The tags of a palette's green and blue follow those of its red.
constexpr DicomTag samplesPerPixel{0x00280002, uint16};
constexpr DicomTag photometric{0x00280004, text};
constexpr DicomTag planarConfiguration{0x00280006, uint16};
constexpr DicomTag frameCount{0x00280008, decimals};
constexpr DicomTag rows{0x00280010, uint16};
constexpr DicomTag columns{0x00280011, uint16};
constexpr DicomTag bitsAllocated{0x00280100, uint16};
constexpr DicomTag bitsStored{0x00280101, uint16};
constexpr DicomTag highBit{0x00280102, uint16};
constexpr DicomTag pixelRepresentation{0x00280103, uint16};
constexpr DicomTag intercept{0x00281052, decimals};
constexpr DicomTag slope{0x00281053, decimals};
constexpr DicomTag redDescriptor{0x00281101, uint16};
constexpr DicomTag redTable{0x00281201, uint16};
constexpr DicomTag redSegments{0x00281221, uint16};
constexpr DicomTag modalityTables{0x00283000, items};
constexpr DicomTag tableDescriptor{0x00283002, uint16};
constexpr DicomTag tableData{0x00283006, uint16};
constexpr DicomTag doseScaling{0x3004000e, decimals};
constexpr DicomTag floatPixels{0x7fe00008, bytes};
constexpr DicomTag doublePixels{0x7fe00009, bytes};
constexpr DicomTag pixels{0x7fe00010, bytes};

}  // namespace tag
}  // namespace voxql::io
