#pragma once

#include "ir/module.h"

#include <map>

namespace metal2vulkan::wgsl {

/// Where each variable is declared.
///
/// One that several functions use belongs to the entry point and is passed down. At module scope
/// WGSL's uniformity analysis would lose track of it.
class Variables {
public:
  explicit Variables(const ir::Module& module);

  /// By the variable's id, whether the function may assign it.
  using Parameters = std::map<uint32_t, bool>;
  /// For the entry point, the variables that it declares for its callees.
  const Parameters& parametersOf(const ir::Function& function) const {
    return parameters_[function.id];
  }

  /// Those that are declared just before an instruction, or by it if it assigns them.
  llvm::ArrayRef<const ir::Variable*> declaredAt(const ir::Instruction& instruction) const;

private:
  /// The instructions around a use, outermost first, and then the use itself.
  using Path = llvm::SmallVector<const ir::Instruction*, 4>;

  struct Uses {
    const ir::Function* function = nullptr;
    bool isShared = false;
    /// Leads to the first instruction with a use in the innermost region that holds them all.
    Path path;
    /// For each step of the path, the region in which it stands.
    llvm::SmallVector<const ir::Region*, 4> regions;
  };

  void collect(const ir::Function& function, const ir::Region& region, Uses& place);
  void findParameters(const ir::Function& function, std::vector<bool>& done);

  std::vector<Uses> uses_;
  std::vector<Parameters> parameters_;
  llvm::DenseMap<const ir::Instruction*, llvm::SmallVector<const ir::Variable*, 2>> declarations_;
};

} // namespace metal2vulkan::wgsl
