// An ITK pipeline with voxql in the middle: ITK makes a volume, voxql outlines a shell in it, and ITK applies that.

#include <itkGaussianImageSource.h>
#include <itkMaskImageFilter.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <voxql/itk.hpp>
#include <voxql/voxql.hpp>

using Scan = itk::Image<float, 3>;
using Mask = itk::Image<std::uint8_t, 3>;

int main() try {
  // An itk::ImageFileReader would do as well.
  const auto source = itk::GaussianImageSource<Scan>::New();
  source->SetSize(Scan::SizeType{{40, 40, 20}});
  source->SetSpacing(std::array{1.0, 1.0, 2.0}.data());
  source->SetOrigin(std::array{12.0, 12.0, 12.0}.data());
  source->SetSigma(itk::FixedArray<double, 3>(6.0));
  source->Update();

  voxql::RunOptions options;
  options.images["scan"] = voxql::fromItk(source->GetOutput());
  options.want = {"shell"};
  const voxql::Result result = voxql::Session().run(R"(
      let core = intensity(scan) >. (max(intensity(scan)) ./. 2)
      let shell = distleq(3, core) \ core
      print "voxels" volume(shell))",
                                                    options);
  const Mask::Pointer shell = voxql::toItk<Mask>(result.images.at("shell"));

  // ITK refuses inputs that do not lie in the same physical space.
  const auto masking = itk::MaskImageFilter<Scan, Mask>::New();
  masking->SetInput(source->GetOutput());
  masking->SetMaskImage(shell);
  masking->Update();

  const voxql::Image masked = voxql::fromItk(masking->GetOutput());
  const auto kept = std::ranges::count_if(masked.voxels<float>(), [](float value) { return value > 0; });
  std::cout << "voxql outlined " << result.number("voxels") << " voxels, and ITK kept " << kept << '\n';
  return kept > 0 && static_cast<double>(kept) == result.number("voxels") ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
